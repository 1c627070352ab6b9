#include "builder/executorch.hpp"

#include <algorithm>

#include "base/text.hpp"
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

lang::Bindings with_env(lang::Bindings params, const ExecutorchOptions& options) {
  for (const auto& [name, value] : options.env) {
    if (find(params, name) == nullptr) params.emplace_back(name, value);
  }
  if (options.auto_use_mediump) lower_precision_of_halves(params);
  return params;
}

// ExecuTorch's generator expands every header once, without its includer's parameters, and puts
// it into the output folder, where the compiler then finds it by its bare name. Of two with one
// name, the later counts.
std::map<std::string, ExpandedHeader> expand_headers(const Project& project, Workspace& workspace,
                                                     const Dialect* usual,
                                                     const ExecutorchOptions& options) {
  std::map<std::string, ExpandedHeader> headers;
  const auto add = [&](const std::string& name, const Source& source, const Dialect* dialect,
                       const lang::Bindings& params) {
    const FindSource no_file = [](std::string_view, const Source&) { return nullptr; };
    headers[name] = {&source, project.loader->expander().expand(
                                  source, {dialect, Language::glsl, params, no_file})};
  };
  const lang::Bindings params = with_env({}, options);
  for (const fs::path& path : project.headers) {
    add(path_text(path.filename()), workspace.read(path), usual, params);
  }
  for (const auto& [name, made] : *project.header_variants) {
    add(name, made.source, made.dialect != nullptr ? made.dialect : usual,
        with_env(made.variant.params, options));
  }
  return headers;
}

Project discover_as_the_generator(const Request& request, Workspace& workspace,
                                  const ExecutorchOptions& options) {
  const Dialect* dialect = request.dialect != nullptr ? request.dialect : &dialect::kDollar;
  Project project = discover(request, workspace);
  std::erase_if(project.templates,
                [](const Template& owner) { return !owner.source->path.ends_with(".glsl"); });
  for (Template& owner : project.templates) {
    owner.op.dialect = owner.op.dialect != nullptr ? owner.op.dialect : dialect;
    for (Variant& variant : owner.op.variants) {
      variant.params = with_env(std::move(variant.params), options);
    }
  }
  project.passes_macros = false;
  project.fixed_headers = expand_headers(project, workspace, dialect, options);
  return project;
}

Outputs emit_as_the_generator(const Compilation& compilation, const ExecutorchOptions& options) {
  Outputs outputs;
  if (has_error(compilation.messages)) return outputs;
  std::vector<OutputFile>& files = outputs.files;
  files.push_back(executorch_registry(compilation.library, options.incbin));
  for (const auto& [name, header] : *compilation.plan.project.fixed_headers) {
    files.push_back({name, header.text->output.text});
  }
  for (const LibraryKernel* kernel : compilation.library.kernels()) {
    const std::string banner =
        kernel->subgroup_size == 0
            ? ""
            : fmt::format("// REQUIRED_SUBGROUP_SIZE = {}\n", kernel->subgroup_size);
    files.push_back({kernel->name + ".glsl", banner + kernel->units[0].text->output.text});
    files.push_back({kernel->name + ".spv", std::string(bytes_of(kernel->module->spirv))});
  }
  return outputs;
}

std::string settings_of(const ExecutorchOptions& options) {
  std::string settings = fmt::format("executorch {} {} {}", options.replace_u16vecn,
                                     options.auto_use_mediump, options.incbin);
  for (const auto& [name, value] : options.env) {
    settings += fmt::format(" {}={}:{}", name, value.size(), value);
  }
  return settings;
}

}  // namespace

BuildResult build_for_executorch(const Request& request, const ExecutorchOptions& options) {
  Destination destination = options.destination;
  destination.takes_over = true;
  Cache cache = open_cache(request);
  OutputFolder folder(destination, request, settings_of(options), cache);
  if (auto unchanged = folder.reuse_last_build()) return *std::move(unchanged);

  Workspace workspace;
  if (options.replace_u16vecn) workspace.rewrite = widen_16_bit_integers;
  Project project = discover_as_the_generator(request, workspace, options);
  // ExecuTorch's generator reads no .vert or .frag file, and its registry is for compute alone.
  std::erase_if(project.templates, [](const Template& owner) {
    return stage_by_ending(owner.source->path) != Stage::compute;
  });

  Plan plan = make_plan(std::move(project), request, workspace, cache);
  const Compilation compilation =
      compile(std::move(plan), request, cache, {.likely_cached = folder.history().texts()});
  Outputs outputs = emit_as_the_generator(compilation, options);
  return folder.publish(compilation, compilation.messages, std::move(outputs), workspace);
}

}  // namespace shadergen::tool
