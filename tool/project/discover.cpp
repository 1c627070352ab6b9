#include "project/discover.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "platform/parallel.hpp"
#include "project/calls/calls.hpp"
#include "project/directives.hpp"
#include "project/file_kind.hpp"
#include "project/foreign_yaml.hpp"
#include "project/lone_shaders.hpp"
#include "project/source_finder.hpp"

namespace shadergen::tool {
namespace {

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
    std::ranges::move(templates_of_records(records_, request_, workspace_),
                      std::back_inserter(project_.templates));
    std::erase_if(project_.headers,
                  [&](const fs::path& path) { return named_.contains(paths_.of(path)); });
    project_.header_variants = header_variants_;
    return std::move(project_);
  }

 private:
  void add_input(const fs::path& input) {
    if (folder_exists(input)) {
      folders_.push_back(input);
      for (const fs::path& file : workspace_.scan(input).files) add_file(file, false);
      return;
    }
    if (workspace_.find(input) == nullptr) {
      fail(Location{path_text(input)}, "there is no such file or folder");
    }
    if (is_record(input)) return records_.push_back(input);
    if (kind_of(path_text(input.filename())) == FileKind::other) {
      fail(
          Location{path_text(input)},
          "an input must be a folder, a spec (.yaml), a record (.calls) or a shader (.glsl, .comp, "
          ".vert, .frag, .wgsl and so on)");
    }
    add_file(input, true);
  }

  void add_file(const fs::path& path, bool asked_for) {
    if (asked_for) asked_for_.insert(paths_.of(path));
    if (!seen_.insert(paths_.of(path)).second) return;
    const std::string name = path_text(path.filename());
    if (const FileKind kind = kind_of(name); kind == FileKind::spec) {
      specs_.push_back(path);
    } else if (kind == FileKind::header) {
      project_.headers.push_back(path);
      finder_.add_header(path);
    } else {
      shaders_.push_back(path);
      finder_.add_shader(path);
    }
  }

  bool is_asked_for(const fs::path& path) { return asked_for_.contains(paths_.of(path)); }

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
        return finder_.has_shader(name, spec.parent_path());
      };
      const std::vector<std::string_view> shaders = finder_.shader_names();
      if (is_asked_for(spec) || std::ranges::count(shaders, path_text(spec.stem())) != 0 ||
          is_meant_as_spec(readable_text(spec), shaders, has_shader)) {
        throw;
      }
      return std::nullopt;
    }
  }

  void read_specs() {
    std::vector<std::vector<Template>> loaded(specs_.size());
    std::vector<std::vector<Op>> tests(specs_.size());
    std::vector<Diagnostics> messages(specs_.size());
    parallel_for(specs_.size(), request_.jobs, [&](size_t i) {
      try {
        std::optional<std::vector<Op>> ops = ops_in(specs_[i], Overriding::params);
        if (!ops) {
          messages[i] = {{Severity::note,
                          {path_text(specs_[i])},
                          "passed over: it is not a spec, and names no shader"}};
          return;
        }
        for (Op& op : *ops) {
          op.has_only_test ? tests[i].push_back(std::move(op))
                           : loaded[i].push_back(template_of(std::move(op), specs_[i]));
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
    for (size_t i = 0; i < tests.size(); ++i) {
      for (Op& op : tests[i]) add_test(std::move(op), specs_[i]);
    }
  }

  Template template_of(Op op, const fs::path& spec) {
    const Source& source = finder_.source_of(op, spec.parent_path());
    return make_template(std::move(op), source, spec.parent_path());
  }

  // An op with no other key gives its test to the op of that name in another spec, if there is one.
  void add_test(Op op, const fs::path& spec) {
    const auto tested = std::ranges::find_if(project_.templates, [&](const Template& other) {
      return other.op.name == op.name && !other.op.test;
    });
    if (tested == project_.templates.end()) return add_op(template_of(std::move(op), spec));
    tested->op.test = op.test;
    tested->op.read_by_spec.merge(op.read_by_spec);
  }

  void add_op(Template owner) {
    owner.has_spec = true;
    named_.insert(paths_.of(owner.source->path));
    for (const Source* prelude : owner.preludes) named_.insert(paths_.of(prelude->path));
    if (!is_header_op(owner)) return project_.templates.push_back(std::move(owner));
    const std::string file = path_text(fs::path(owner.source->path).filename());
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
      // A shader may be supplied by the caller, with no file.
      if (is_asked_for(path) && !named_.contains(paths_.of(path)) && file_exists(path)) {
        by_folder[path.parent_path()].push_back(path);
      }
    }
    for (const auto& [folder, shaders] : by_folder) {
      for (const fs::path& spec : workspace_.yaml_files_in(folder).files) {
        if (!seen_.contains(paths_.of(spec))) adopt_ops(spec, shaders);
      }
    }
  }

  void adopt_ops(const fs::path& spec, const std::vector<fs::path>& shaders) {
    const std::string text = readable_text(spec);
    std::set<std::string> wanted;
    for (const fs::path& shader : shaders) {
      const std::string file = path_text(shader.filename());
      if (mentions(text, stem_of(file)) || mentions(text, op_name_of(file)))
        wanted.insert(paths_.of(shader));
    }
    if (wanted.empty()) return;
    // Whoever names a shader and gives it a value wants that value, whatever the spec lists.
    for (Op& op : ops_in(spec, Overriding::params_axes_and_variants).value_or(std::vector<Op>{})) {
      for (const fs::path& path : finder_.shaders_in(spec.parent_path(), op)) {
        if (!wanted.contains(paths_.of(path))) continue;
        add_op(make_template(std::move(op), workspace_.read(path), spec.parent_path()));
        break;
      }
    }
  }

  Template make_template(Op op, const Source& source, const fs::path& spec_folder) const {
    const bool wgsl = kind_of(source.path) == FileKind::wgsl;
    Template made{std::move(op), &source, wgsl ? Language::wgsl : Language::glsl};
    made.header_variants = header_variants_;
    made.search_path = request_.include_dirs;
    made.search_path.push_back(fs::path(source.path).parent_path());
    made.search_path.push_back(spec_folder);
    made.search_path.insert(made.search_path.end(), folders_.begin(), folders_.end());
    add_preludes(made, spec_folder);
    return made;
  }

  void add_preludes(Template& owner, const fs::path& spec_folder) const {
    for (const auto& [name, where] : owner.op.preludes) {
      const Source* prelude = workspace_.find(spec_folder / name);
      if (prelude == nullptr) prelude = project_.loader->find_include(owner, nullptr, name);
      if (prelude == nullptr) fail(where, "cannot find '{}'; add its folder with -I", name);
      owner.preludes.push_back(prelude);
      // Its text becomes a part of the shader's, and so do its own includes.
      owner.search_path.push_back(fs::path(prelude->path).parent_path());
    }
  }

  // Other kinds of file end in .mesh or .frag too, and OpenGL's shaders need no #version.
  bool is_other_tools_shader(const fs::path& path) {
    if (is_asked_for(path) || stage_by_ending(path_text(path.filename())) == Stage::compute)
      return false;
    const std::string text = readable_text(path);
    return !has_version(text) && text.find("{%") == std::string::npos;
  }

  void add_lone_shaders() {
    std::vector<Template> lone;
    for (const fs::path& path : shaders_) {
      if (named_.contains(paths_.of(path))) continue;
      if (is_other_tools_shader(path)) {
        project_.notices.push_back(
            {Severity::note, {path_text(path)}, "passed over: it has no #version"});
        continue;
      }
      const Source& source = workspace_.read(path);
      lone.push_back(
          make_template(lone_op(op_name_of(path_text(path.filename())), {source.path}, overrides_),
                        source, path.parent_path()));
      lone.back().found_by_search = !is_asked_for(path);
    }
    if (lone.empty()) return;
    const std::vector<bool> is_header = find_headers(lone, project_, workspace_, paths_);
    for (size_t i = 0; i < lone.size(); ++i) {
      Template& shader = lone[i];
      if (is_header[i]) {
        project_.headers.emplace_back(shader.source->path);
      } else {
        check_name(shader.op.name, shader.op.defined_at);
        project_.templates.push_back(std::move(shader));
      }
    }
  }

  const Request& request_;
  Workspace& workspace_;
  lang::Bindings overrides_;
  CanonicalPaths paths_;
  std::set<std::string> seen_;
  std::set<std::string> asked_for_;  // inputs themselves, rather than found in a folder
  std::set<std::string> named_;      // by a spec
  std::vector<fs::path> folders_;
  std::vector<fs::path> specs_;
  std::vector<fs::path> records_;
  std::vector<fs::path> shaders_;
  std::shared_ptr<HeaderVariants> header_variants_ = std::make_shared<HeaderVariants>();
  size_t header_bytes_ = 0;
  Project project_{std::make_unique<TemplateLoader>(workspace_, request_.dialect)};
  SourceFinder finder_{request_, workspace_, project_.loader->expander(), overrides_};
};

}  // namespace

Project discover(const Request& request, Workspace& workspace) {
  return Discovery(request, workspace).run();
}

}  // namespace shadergen::tool
