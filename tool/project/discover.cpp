#include "project/discover.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "base/text.hpp"
#include "platform/parallel.hpp"
#include "project/directives.hpp"
#include "project/file_kind.hpp"
#include "project/foreign_yaml.hpp"
#include "project/includes.hpp"
#include "template/dialects/shader_text.hpp"

namespace shadergen::tool {
namespace {

using FilesByStem = std::multimap<std::string, fs::path>;

constexpr std::array<std::string_view, 3> kShaderEndings{".glsl", ".comp", ".wgsl"};
constexpr std::array<std::string_view, 2> kHeaderEndings{".glslh", ".h"};

bool path_ends_with(const fs::path& path, const fs::path& tail) {
  std::string wanted = tail.lexically_normal().generic_string();
  while (wanted.starts_with("../")) wanted.erase(0, 3);
  return ('/' + path.generic_string()).ends_with('/' + wanted);
}

bool mentions(std::string_view text, std::string_view name) {
  for (size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    const std::string_view after = text.substr(at + name.size());
    if ((at == 0 || !is_word_char(text[at - 1])) && (after.empty() || !is_word_char(after[0])))
      return true;
  }
  return false;
}

// Whether its own code shows it to be a kernel.
bool looks_whole(const Source& file, Language language) {
  if (language == Language::glsl) return has_version(file.text);
  return mentions(code_only(file.text, language), "compute");
}

bool is_fragment(const Source& file, Language language) {
  return !looks_whole(file, language) &&
         (language == Language::wgsl || !mentions(code_only(file.text, language), "main"));
}

bool is_header_op(const Template& owner) {
  return kind_of(owner.source->path) == FileKind::header && !has_version(owner.source->text);
}

class Discovery {
 public:
  Discovery(const Request& request, Workspace& workspace)
      : request_(request), workspace_(workspace) {
    for (const auto& [macro, value] : request_.definitions) define(overrides_, macro.name, value);
  }

  Project run() && {
    for (const fs::path& input : request_.inputs) add_input(input);
    read_specs();
    adopt_specs_beside_shaders();
    add_lone_shaders();
    std::erase_if(project_.headers,
                  [&](const fs::path& path) { return named_.contains(identity(path)); });
    project_.header_variants = header_variants_;
    return std::move(project_);
  }

 private:
  // The same for every spelling of a path.
  std::string identity(const fs::path& path) {
    const fs::path& folder = real_folders_.get(path.parent_path().string(), [&] {
      std::error_code missing;
      return fs::weakly_canonical(fs::current_path() / path.parent_path(), missing);
    });
    return (folder / path.filename()).string();
  }

  void add_input(const fs::path& input) {
    std::error_code error;
    if (fs::is_directory(input, error)) {
      folders_.push_back(input);
      for (const fs::path& file : workspace_.scan(input).files) add_file(file, false);
      return;
    }
    if (workspace_.find(input) == nullptr) {
      fail(Location{input.string()}, "there is no such file or folder");
    }
    if (kind_of(input.filename().string()) == FileKind::other) {
      fail(Location{input.string()},
           "an input must be a folder, a spec (.yaml) or a shader (.glsl, .comp, .wgsl)");
    }
    add_file(input, true);
  }

  void add_file(const fs::path& path, bool asked_for) {
    if (asked_for) asked_for_.insert(identity(path));
    if (!seen_.insert(identity(path)).second) return;
    const std::string name = path.filename().string();
    if (const FileKind kind = kind_of(name); kind == FileKind::spec) {
      specs_.push_back(path);
    } else if (kind == FileKind::header) {
      project_.headers.push_back(path);
      headers_by_stem_.emplace(stem_of(name), path);
    } else {
      shaders_.push_back(path);
      by_stem_.emplace(stem_of(name), path);
    }
  }

  bool is_asked_for(const fs::path& path) { return asked_for_.contains(identity(path)); }

  std::vector<std::string_view> shader_names() const {
    std::vector<std::string_view> stems;
    for (const auto& entry : by_stem_) stems.push_back(entry.first);
    return stems;
  }

  // The file as far as it is ASCII, even if it is UTF-16 or too large to be a spec.
  std::string readable_text(const fs::path& path) {
    try {
      const Source* source = workspace_.find(path);
      return source != nullptr ? source->text : "";
    } catch (const Error&) {
      std::string bytes = try_read_file(path).value_or("");
      std::erase_if(bytes, [](char c) { return c == 0 || static_cast<unsigned char>(c) > 127; });
      return bytes;
    }
  }

  // Nothing for another tool's YAML.
  std::optional<std::vector<Op>> ops_in(const fs::path& spec, Overriding overriding) {
    try {
      return load_spec(workspace_.read(spec), overrides_, overriding);
    } catch (const Error&) {
      const auto has_shader = [&](std::string_view name) {
        const Op op{.name = std::string(name)};
        const auto is_glslh = [](const fs::path& path) { return path.extension() == ".glslh"; };
        return !find_sources(op, spec.parent_path(), by_stem_, kShaderEndings).empty() ||
               std::ranges::any_of(sources_among(headers_by_stem_, op), is_glslh);
      };
      if (is_asked_for(spec) || by_stem_.contains(spec.stem().string()) ||
          is_meant_as_spec(readable_text(spec), shader_names(), has_shader)) {
        throw;
      }
      return std::nullopt;
    }
  }

  void read_specs() {
    std::vector<std::vector<Template>> loaded(specs_.size());
    std::vector<Diagnostics> messages(specs_.size());
    parallel_for(specs_.size(), request_.jobs, [&](size_t i) {
      try {
        std::optional<std::vector<Op>> ops = ops_in(specs_[i], Overriding::params);
        if (!ops) {
          messages[i] = {{Severity::note,
                          {specs_[i].string()},
                          "passed over: it is not a spec, and names no shader"}};
          return;
        }
        for (Op& op : *ops) {
          const Source& source = source_of(op, specs_[i].parent_path());
          loaded[i].push_back(make_template(std::move(op), source, specs_[i].parent_path()));
        }
      } catch (const Error& error) {
        messages[i] = error.diagnostics();
      }
    });
    Diagnostics faults;
    for (const Diagnostics& some : messages) {
      for (const Diagnostic& message : some) {
        (message.severity == Severity::note ? project_.notices : faults).push_back(message);
      }
    }
    if (!faults.empty()) throw Error(std::move(faults));
    for (auto& some : loaded) {
      for (Template& owner : some) add_op(std::move(owner));
    }
  }

  void add_op(Template owner) {
    owner.has_spec = true;
    named_.insert(identity(owner.source->path));
    if (!is_header_op(owner)) return project_.templates.push_back(std::move(owner));
    const std::string file = fs::path(owner.source->path).filename().string();
    const std::string endings = file.substr(stem_of(file).size());
    for (Variant& variant : owner.op.variants) {
      const std::string name = variant.name + endings.substr(0, endings.find('.', 1));
      if (const auto earlier = header_variants_->find(name); earlier != header_variants_->end()) {
        throw Error(
            Diagnostic{.where = variant.defined_at,
                       .text = fmt::format("two headers are named '{}'", name),
                       .notes = {{earlier->second.variant.defined_at, "the other is here"}}});
      }
      header_bytes_ += owner.source->text.size();
      if (header_bytes_ > kMaxExpandedBytes) {
        fail(variant.defined_at, "the variants expand to more than the limit of {} MiB in all",
             kMaxExpandedBytes >> 20);
      }
      (*header_variants_)[name] = {*owner.source, std::move(variant), owner.op.dialect};
    }
  }

  // A shader that is an input by itself gets the ops that the specs in its folder make of it.
  void adopt_specs_beside_shaders() {
    std::map<fs::path, std::vector<fs::path>> by_folder;
    for (const fs::path& path : shaders_) {
      std::error_code only_supplied;
      if (is_asked_for(path) && !named_.contains(identity(path)) &&
          fs::exists(path, only_supplied)) {
        by_folder[path.parent_path()].push_back(path);
      }
    }
    for (const auto& [folder, shaders] : by_folder) {
      for (const fs::path& spec : workspace_.yaml_files_in(folder).files) {
        if (!seen_.contains(identity(spec))) adopt_ops(spec, shaders);
      }
    }
  }

  void adopt_ops(const fs::path& spec, const std::vector<fs::path>& shaders) {
    const std::string text = readable_text(spec);
    std::set<std::string> wanted;
    for (const fs::path& shader : shaders) {
      if (mentions(text, stem_of(shader.filename().string()))) wanted.insert(identity(shader));
    }
    if (wanted.empty()) return;
    // Whoever names a shader and gives it a value wants that value, whatever the spec lists.
    for (Op& op : ops_in(spec, Overriding::params_axes_and_variants).value_or(std::vector<Op>{})) {
      for (const fs::path& path : sources_in(spec.parent_path(), op, kShaderEndings)) {
        if (!wanted.contains(identity(path))) continue;
        add_op(make_template(std::move(op), workspace_.read(path), spec.parent_path()));
        break;
      }
    }
  }

  std::vector<fs::path> sources_in(const fs::path& folder, const Op& op,
                                   std::span<const std::string_view> endings) {
    std::vector<fs::path> found;
    const auto probe = [&](const std::string& name) {
      if (workspace_.find(folder / name) != nullptr) found.push_back(folder / name);
    };
    if (!op.source.empty()) {
      probe(op.source);
      return found;
    }
    for (const std::string_view outer : template_endings()) {
      for (const std::string_view ending : endings) {
        probe(fmt::format("{}{}{}", op.name, ending, outer));
      }
      if (!found.empty()) break;
    }
    return found;
  }

  static std::vector<fs::path> sources_among(const FilesByStem& inputs, const Op& op) {
    const std::string name = fs::path(op.source).filename().string();
    const auto [first, last] =
        inputs.equal_range(op.source.empty() ? op.name : std::string(stem_of(name)));
    std::vector<fs::path> found;
    for (auto it = first; it != last; ++it) {
      if (op.source.empty() || path_ends_with(it->second, op.source)) found.push_back(it->second);
    }
    return found;
  }

  std::vector<fs::path> find_sources(const Op& op, const fs::path& spec_folder,
                                     const FilesByStem& inputs,
                                     std::span<const std::string_view> endings) {
    std::vector<fs::path> found = sources_among(inputs, op);
    // The listing already shows what is beside the spec, which saves looking for each ending.
    const auto elsewhere = [&](const fs::path& path) { return path.parent_path() != spec_folder; };
    if (found.empty() || !op.source.empty() || std::ranges::any_of(found, elsewhere)) {
      if (auto beside = sources_in(spec_folder, op, endings); !beside.empty())
        found = std::move(beside);
    }
    for (const fs::path& folder : request_.include_dirs) {
      if (found.empty()) found = sources_in(folder, op, endings);
    }
    return found;
  }

  bool is_template(const Source& header, const Op& op) {
    return op.dialect != nullptr || request_.dialect != nullptr ||
           dialect_by_ending(header.path) != nullptr ||
           project_.loader->expander().dialect_of(
               header, Language::glsl, op.variants.empty() ? overrides_ : op.variants[0].params) !=
               &dialect::kPlain;
  }

  const Source& source_of(const Op& op, const fs::path& spec_folder) {
    std::vector<fs::path> found = find_sources(op, spec_folder, by_stem_, kShaderEndings);
    if (found.empty()) {
      found = find_sources(op, spec_folder, headers_by_stem_, kHeaderEndings);
      // A header that only shares the name of a missing shader must not hide that it is missing.
      std::erase_if(found, [&](const fs::path& path) {
        return op.source.empty() && !is_template(workspace_.read(path), op);
      });
    }
    if (found.size() > 1) {
      fail(op.defined_at, "the shader of '{}' could be {} or {}; choose one with 'source:'",
           op.name, found[0].string(), found[1].string());
    }
    if (!found.empty()) return workspace_.read(found[0]);
    fail(op.defined_at, "there is no {} beside the spec, among the inputs or in a -I folder{}",
         op.source.empty() ? op.name + ".glsl, .comp or .wgsl" : op.source,
         did_you_mean(op.source.empty() ? op.name : stem_of(op.source), shader_names()));
  }

  Template make_template(Op op, const Source& source, const fs::path& spec_folder) const {
    const bool wgsl = kind_of(source.path) == FileKind::wgsl;
    if (wgsl && !op.defines.empty()) {
      fail(op.defined_at, "'defines' needs GLSL's preprocessor; WGSL templates read 'params'");
    }
    Template made{std::move(op), &source, wgsl ? Language::wgsl : Language::glsl};
    made.header_variants = header_variants_;
    made.search_path = request_.include_dirs;
    made.search_path.push_back(fs::path(source.path).parent_path());
    made.search_path.push_back(spec_folder);
    made.search_path.insert(made.search_path.end(), folders_.begin(), folders_.end());
    return made;
  }

  // Adds the files that `first` takes in. One with a `#version` of its own cannot be the object of
  // an `#include` that the compiler comes to.
  void add_included(const Template& owner, const Source& first, std::set<std::string>& to) {
    const Reachable found = graph_.from(owner, first);
    for (const Reachable::File& file : std::span(found.files).subspan(1)) {
      if (kind_of(file.source->path) == FileKind::header) continue;
      if (!file.by_tag && after_version(file.source->text) != 0) continue;
      if (std::string id = identity(file.source->path); id != identity(first.path))
        to.insert(std::move(id));
    }
  }

  std::set<std::string> included_files(const std::vector<Template>& lone) {
    std::set<std::string> included;
    const auto lacks_version = [&](const Template& shader) {
      return shader.language == Language::glsl && after_version(shader.source->text) == 0 &&
             !included.contains(identity(shader.source->path));
    };
    const bool any_part = std::ranges::any_of(lone, lacks_version);
    for (const std::vector<Template>* shaders : {&std::as_const(project_.templates), &lone}) {
      for (const Template& owner : *shaders) {
        if (any_part || owner.source->text.find("{%") != std::string::npos) {
          add_included(owner, *owner.source, included);
        }
      }
    }
    // Such a file may yet belong to a header that is unused, or whose name is computed.
    const auto orphan = std::ranges::find_if(lone, [&](const Template& shader) {
      return lacks_version(shader) && !is_fragment(*shader.source, Language::glsl);
    });
    if (orphan == lone.end()) return included;
    for (const fs::path& path : project_.headers) {
      try {
        add_included(*orphan, workspace_.read(path), included);
      } catch (const Error&) {
        continue;
      }
    }
    return included;
  }

  void add_lone_shaders() {
    std::vector<Template> lone;
    for (const fs::path& path : shaders_) {
      if (named_.contains(identity(path))) continue;
      const Source& source = workspace_.read(path);
      lone.push_back(make_template(
          lone_op(std::string(stem_of(path.filename().string())), {source.path}, overrides_),
          source, path.parent_path()));
      lone.back().found_by_search = !is_asked_for(path);
    }
    if (lone.empty()) return;
    const std::set<std::string> included = included_files(lone);
    for (Template& shader : lone) {
      // A shell's `*.glsl` also names the parts of kernels.
      const bool is_header =
          included.contains(identity(shader.source->path))
              ? shader.found_by_search || !looks_whole(*shader.source, shader.language)
              : shader.found_by_search && is_unused_part(shader);
      if (is_header) {
        project_.headers.emplace_back(shader.source->path);
      } else {
        check_name(shader.op.name, shader.op.defined_at);
        project_.templates.push_back(std::move(shader));
      }
    }
  }

  bool is_unused_part(const Template& shader) {
    if (!is_fragment(*shader.source, shader.language)) return false;
    // Its tags may take in the rest of a kernel.
    const Reachable found = graph_.from(shader, *shader.source);
    const Outline* own = found.files[0].outline;
    const auto is_rest = [&](const Reachable::File& file) {
      return file.by_tag && !is_fragment(*file.source, shader.language);
    };
    if (own != nullptr && (!own->complete || std::ranges::any_of(found.files, is_rest)))
      return false;
    // WGSL may be meant for another stage, so the plan says that it is passed over.
    return shader.language == Language::glsl || own != nullptr;
  }

  const Request& request_;
  Workspace& workspace_;
  lang::Bindings overrides_;
  Memo<std::string, fs::path> real_folders_;
  std::set<std::string> seen_;
  std::set<std::string> asked_for_;  // inputs themselves, rather than found in a folder
  std::set<std::string> named_;      // by a spec
  std::vector<fs::path> folders_;
  std::vector<fs::path> specs_;
  std::vector<fs::path> shaders_;
  FilesByStem by_stem_;
  FilesByStem headers_by_stem_;
  std::shared_ptr<HeaderVariants> header_variants_ = std::make_shared<HeaderVariants>();
  size_t header_bytes_ = 0;
  Project project_{std::make_unique<TemplateLoader>(workspace_, request_.dialect)};
  IncludeGraph graph_{*project_.loader};
};

}  // namespace

Project discover(const Request& request, Workspace& workspace) {
  return Discovery(request, workspace).run();
}

}  // namespace shadergen::tool
