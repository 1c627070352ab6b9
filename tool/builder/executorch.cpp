#include "builder/executorch.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "compile/messages.hpp"
#include "emit/executorch/registry.hpp"
#include "project/file_kind.hpp"
#include "template/lang/operators.hpp"

namespace shadergen::tool {
namespace {

void widen_16_bit_integers(Source& source) {
  if (kind_of(source.path) == FileKind::spec) return;
  if (source.text.find("codegen-nosub") != std::string::npos) return;
  constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kReplacements{
      {{"#extension GL_EXT_shader_explicit_arithmetic_types_int16 : require", ""},
       {"u16vec", "ivec"},
       {"uint16_t", "int"}}};
  for (const auto& [from, to] : kReplacements) source.text = replace_all(source.text, from, to);
}

void lower_precision_of_halves(lang::Bindings& params) {
  bool any = false;
  for (const auto& [name, value] : params) {
    if (!name.ends_with("DTYPE")) continue;
    if (!equal(value, "half")) return;
    any = true;
  }
  const lang::Value* precision = find(params, "PRECISION");
  if (any && (precision == nullptr || equal(*precision, "highp"))) {
    define(params, "PRECISION", "mediump");
  }
}

// ExecuTorch's generator expands every header once, without its includer's parameters, and puts
// it into the output folder, where the compiler then finds it by its bare name.
class Generator {
 public:
  Generator(Context& context, const ExecutorchOptions& options)
      : context_(context), options_(options) {}

  Compilation compile(const std::unordered_set<Hash>& likely_cached) {
    Project project = discover(context_);
    std::erase_if(project.templates,
                  [](const Template& owner) { return !owner.source->path.ends_with(".glsl"); });
    for (Template& owner : project.templates) {
      owner.op.dialect = owner.op.dialect.value_or(dialect());
      for (Variant& variant : owner.op.variants)
        variant.params = with_env(std::move(variant.params));
    }
    project.passes_macros = false;
    expand_headers(project);
    const Headers headers{
        [&](const Job&, const Source&, const IncludeRequest& request) -> const Source* {
          const auto found = headers_.find(request.name);
          return found != headers_.end() ? found->second.source : nullptr;
        },
        [&](const Job&, const Source& header) { return texts_.at(&header); }};
    return compile_project(context_, std::move(project), headers, likely_cached);
  }

  void emit(const Compilation& compilation, Publication& to) const {
    if (has_error(compilation.messages)) return;
    // The folder may hold what the original generator wrote.
    to.takes_over = true;
    to.files = registry_files(compilation.kernels, options_.incbin);
    for (const auto& [name, header] : headers_)
      to.files.push_back({name, header.text->output.text});
    for (const BuiltKernel& kernel : compilation.kernels) {
      const Job& job = *kernel.job;
      const std::string banner =
          job.subgroup_size == 0
              ? ""
              : fmt::format("// REQUIRED_SUBGROUP_SIZE = {}\n", job.subgroup_size);
      to.files.push_back({kernel.planned->name + ".glsl", banner + job.text->output.text});
      to.files.push_back(
          {kernel.planned->name + ".spv", std::string(bytes_of(kernel.module->spirv))});
    }
  }

 private:
  struct Header {
    const Source* source;
    ExpansionPtr text;
  };

  Dialect dialect() const { return context_.request.dialect.value_or(Dialect::dollar); }

  static std::string name_of(const fs::path& path) { return path.filename().string(); }

  lang::Bindings with_env(lang::Bindings params) const {
    for (const auto& [name, value] : options_.env) {
      if (find(params, name) == nullptr) params.emplace_back(name, value);
    }
    if (options_.auto_use_mediump) lower_precision_of_halves(params);
    return params;
  }

  void add_header(const std::string& name, const Source& source, Dialect in,
                  const lang::Bindings& params) {
    const FindSource no_file = [](std::string_view, const Source&) { return nullptr; };
    texts_[&source] = context_.expander.expand(source, {in, Language::glsl, params, no_file});
    headers_[name] = {&source, texts_[&source]};
  }

  void expand_headers(const Project& project) {
    const lang::Bindings params = with_env({});
    for (const fs::path& path : project.headers) {
      add_header(name_of(path), context_.workspace.read(path), dialect(), params);
    }
    for (const auto& [name, made] : *project.header_variants) {
      add_header(name, made.source, made.dialect.value_or(dialect()),
                 with_env(made.variant.params));
    }
  }

  Context& context_;
  const ExecutorchOptions& options_;
  std::map<std::string, Header> headers_;  // of two with one name, the later
  std::map<const Source*, ExpansionPtr> texts_;
};

}  // namespace

BuildResult build_for_executorch(Context& context, const ExecutorchOptions& options) {
  if (options.replace_u16vecn) context.workspace.rewrite = widen_16_bit_integers;
  std::string settings = fmt::format("executorch {} {} {}", options.replace_u16vecn,
                                     options.auto_use_mediump, options.incbin);
  for (const auto& [name, value] : options.env) {
    settings += fmt::format(" {}={}:{}", name, value.size(), value);
  }
  Generator generator(context, options);
  return produce(
      context, options.destination,
      {.settings = std::move(settings),
       .compile = [&](const auto& likely_cached) { return generator.compile(likely_cached); },
       .emit = [&](Compilation& compilation,
                   Publication& to) { generator.emit(compilation, to); }});
}

}  // namespace shadergen::tool
