#include "driver/discover.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "driver/directives.hpp"
#include "driver/file_kind.hpp"

namespace shadergen::tool {
namespace {

struct ShaderFile {
  fs::path path;
  bool asked_for = false;  // an input itself, rather than found in a folder
};

bool path_ends_with(const fs::path& path, const fs::path& tail) {
  std::string wanted = tail.lexically_normal().generic_string();
  while (wanted.starts_with("../")) wanted.erase(0, 3);
  return ('/' + path.generic_string()).ends_with('/' + wanted);
}

// Text that can only be a part of a kernel, though no include names it outright.
bool is_glsl_fragment(std::string_view text) {
  return std::ranges::none_of(std::array{"main", "version", "{%"}, [&](std::string_view sign) {
    return text.find(sign) != std::string_view::npos;
  });
}

class Discovery {
 public:
  explicit Discovery(Context& context) : request_(context.request), workspace_(context.workspace) {
    for (const auto& [macro, value] : request_.definitions) define(overrides_, macro.name, value);
  }

  Project run() && {
    for (const fs::path& input : request_.inputs) add_input(input);
    read_specs();
    add_lone_shaders();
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
    if (!seen_.insert(identity(path)).second) return;
    const std::string name = path.filename().string();
    if (const FileKind kind = kind_of(name); kind == FileKind::spec) {
      specs_.push_back(path);
    } else if (kind == FileKind::header) {
      project_.headers.push_back(path);
    } else {
      shaders_.push_back({path, asked_for});
      by_stem_.emplace(stem_of(name), path);
    }
  }

  void read_specs() {
    std::vector<std::vector<Template>> loaded(specs_.size());
    std::vector<Diagnostics> faults(specs_.size());
    parallel_for(specs_.size(), request_.jobs, [&](size_t i) {
      try {
        for (Op& op : load_spec(workspace_.read(specs_[i]), overrides_)) {
          const Source& source = source_of(op, specs_[i].parent_path());
          loaded[i].push_back(make_template(std::move(op), source, specs_[i].parent_path()));
        }
      } catch (const Error& error) {
        faults[i] = error.diagnostics();
      }
    });
    Diagnostics all;
    for (const Diagnostics& some : faults) all.insert(all.end(), some.begin(), some.end());
    if (!all.empty()) throw Error(std::move(all));
    for (auto& some : loaded) std::ranges::move(some, std::back_inserter(project_.templates));
  }

  std::vector<fs::path> sources_in(const fs::path& folder, const Op& op) {
    std::vector<fs::path> found;
    const auto probe = [&](const std::string& name) {
      if (workspace_.find(folder / name) != nullptr) found.push_back(folder / name);
    };
    if (!op.source.empty()) {
      probe(op.source);
      return found;
    }
    for (const std::string_view outer : kTemplateEndings) {
      for (const std::string_view ending : {".glsl", ".comp", ".wgsl"}) {
        probe(fmt::format("{}{}{}", op.name, ending, outer));
      }
      if (!found.empty()) break;
    }
    return found;
  }

  std::vector<fs::path> sources_among_inputs(const Op& op) const {
    const std::string name = fs::path(op.source).filename().string();
    const auto [first, last] =
        by_stem_.equal_range(op.source.empty() ? op.name : std::string(stem_of(name)));
    std::vector<fs::path> found;
    for (auto it = first; it != last; ++it) {
      if (op.source.empty() || path_ends_with(it->second, op.source)) found.push_back(it->second);
    }
    return found;
  }

  const Source& source_of(const Op& op, const fs::path& spec_folder) {
    std::vector<fs::path> found = sources_among_inputs(op);
    // The listing already shows what is beside the spec, which saves looking for each ending.
    const auto elsewhere = [&](const fs::path& path) { return path.parent_path() != spec_folder; };
    if (found.empty() || !op.source.empty() || std::ranges::any_of(found, elsewhere)) {
      if (auto beside = sources_in(spec_folder, op); !beside.empty()) found = std::move(beside);
    }
    for (const fs::path& folder : request_.include_dirs) {
      if (found.empty()) found = sources_in(folder, op);
    }
    if (found.size() > 1) {
      fail(op.defined_at, "the shader of '{}' could be {} or {}; choose one with 'source:'",
           op.name, found[0].string(), found[1].string());
    }
    if (!found.empty()) return workspace_.read(found[0]);
    std::vector<std::string_view> stems;
    for (const auto& entry : by_stem_) stems.push_back(entry.first);
    fail(op.defined_at, "there is no {} beside the spec, among the inputs or in a -I folder{}",
         op.source.empty() ? op.name + ".glsl, .comp or .wgsl" : op.source,
         did_you_mean(op.source.empty() ? op.name : stem_of(op.source), stems));
  }

  Template make_template(Op op, const Source& source, const fs::path& spec_folder) const {
    const bool wgsl = kind_of(source.path) == FileKind::wgsl;
    if (wgsl && !op.defines.empty()) {
      fail(op.defined_at, "'defines' needs GLSL's preprocessor; WGSL templates read 'params'");
    }
    Template made{std::move(op), &source, wgsl ? Language::wgsl : Language::glsl};
    made.search_path = request_.include_dirs;
    made.search_path.push_back(fs::path(source.path).parent_path());
    made.search_path.push_back(spec_folder);
    made.search_path.insert(made.search_path.end(), folders_.begin(), folders_.end());
    return made;
  }

  // By file name: the name as it is written, and the file that writes it.
  std::multimap<std::string, std::pair<fs::path, const Source*>> all_includes() {
    std::multimap<std::string, std::pair<fs::path, const Source*>> includes;
    const auto add = [&](const Source& source) {
      std::vector<std::string_view> names = names_in_tags(source.text);
      for (const IncludeLine& line : include_lines(source.text)) names.push_back(line.name);
      for (const fs::path name : names) {
        includes.emplace(name.filename().string(), std::pair(name, &source));
      }
    };
    for (const ShaderFile& shader : shaders_) add(workspace_.read(shader.path));
    for (const fs::path& header : project_.headers) add(workspace_.read(header));
    return includes;
  }

  void add_lone_shaders() {
    std::set<std::string> named;
    for (const Template& known : project_.templates) named.insert(identity(known.source->path));
    std::optional<decltype(all_includes())> includes;
    for (const auto& [path, asked_for] : shaders_) {
      if (named.contains(identity(path))) continue;
      const Source& source = workspace_.read(path);
      const std::string name = path.filename().string();
      if (!includes) includes = all_includes();
      const auto [first, last] = includes->equal_range(name);
      const bool included = std::any_of(first, last, [&](const auto& include) {
        return include.second.second != &source &&
               path_ends_with(source.path, include.second.first);
      });
      const bool fragment = kind_of(name) == FileKind::glsl && is_glsl_fragment(source.text);
      if (included || (fragment && !asked_for)) {
        project_.headers.push_back(path);
        continue;
      }
      project_.templates.push_back(
          make_template(lone_op(std::string(stem_of(name)), {source.path}, overrides_), source,
                        path.parent_path()));
      project_.templates.back().found_by_search = !asked_for;
    }
  }

  const Request& request_;
  Workspace& workspace_;
  lang::Bindings overrides_;
  Memo<std::string, fs::path> real_folders_;
  std::set<std::string> seen_;
  std::vector<fs::path> folders_;
  std::vector<fs::path> specs_;
  std::vector<ShaderFile> shaders_;
  std::multimap<std::string, fs::path> by_stem_;
  Project project_;
};

}  // namespace

Project discover(Context& context) { return Discovery(context).run(); }

const Source* find_include(Workspace& workspace, const Template& owner, const Source* from,
                           std::string_view name) {
  if (from != nullptr) {
    if (const Source* beside = workspace.find(fs::path(from->path).parent_path() / name)) {
      return beside;
    }
  }
  for (const fs::path& folder : owner.search_path) {
    if (const Source* found = workspace.find(folder / name)) return found;
  }
  return nullptr;
}

}  // namespace shadergen::tool
