#include "project/lone_shaders.hpp"

#include <algorithm>
#include <ranges>
#include <set>
#include <span>

#include "base/text.hpp"
#include "project/directives.hpp"
#include "project/file_kind.hpp"
#include "project/include_graph.hpp"
#include "template/dialects/shader_text.hpp"

namespace shadergen::tool {
namespace {

// Whether its own code shows it to be a kernel.
bool looks_whole(const Source& file, Language language) {
  if (language == Language::glsl) return has_version(file.text);
  const std::string code = code_only(file.text, language);
  return std::ranges::any_of(split(code, "@") | std::views::drop(1), [](std::string_view rest) {
    rest = trim_left(rest);
    return rest.starts_with("compute") || rest.starts_with("vertex") ||
           rest.starts_with("fragment");
  });
}

bool is_fragment(const Source& file, Language language) {
  return !looks_whole(file, language) &&
         (language == Language::wgsl || !mentions(code_only(file.text, language), "main"));
}

class HeaderFinder {
 public:
  HeaderFinder(const Project& project, Workspace& workspace, CanonicalPaths& paths)
      : project_(project), workspace_(workspace), paths_(paths), graph_(*project.loader) {}

  std::vector<bool> run(const std::vector<Template>& lone) {
    const std::set<std::string> included = included_files(lone);
    std::vector<bool> is_header;
    is_header.reserve(lone.size());
    for (const Template& shader : lone) {
      // A shell's `*.glsl` also names the parts of kernels.
      is_header.push_back(included.contains(paths_.of(shader.source->path))
                              ? shader.found_by_search ||
                                    !looks_whole(*shader.source, shader.language)
                              : shader.found_by_search && is_unused_part(shader));
    }
    return is_header;
  }

 private:
  // Adds the files that `first` takes in. One with a `#version` of its own cannot be the object of
  // an `#include` that the compiler comes to.
  void add_included(const Template& owner, const Source& first, std::set<std::string>& to) {
    const ReachableFiles found = graph_.from(owner, first);
    for (const ReachableFiles::File& file : std::span(found.files).subspan(1)) {
      if (kind_of(file.source->path) == FileKind::header) continue;
      if (!file.by_tag && after_version(file.source->text) != 0) continue;
      if (std::string id = paths_.of(file.source->path); id != paths_.of(first.path))
        to.insert(std::move(id));
    }
  }

  std::set<std::string> included_files(const std::vector<Template>& lone) {
    std::set<std::string> included;
    const auto lacks_version = [&](const Template& shader) {
      return shader.language == Language::glsl && after_version(shader.source->text) == 0 &&
             !included.contains(paths_.of(shader.source->path));
    };
    const bool any_part = std::ranges::any_of(lone, lacks_version);
    for (const std::vector<Template>* shaders : {&project_.templates, &lone}) {
      for (const Template& owner : *shaders) {
        const std::string& text = owner.source->text;
        const bool wgsl_includes =
            owner.language == Language::wgsl &&
            (!owner.preludes.empty() || text.find("include") != std::string::npos);
        if (any_part || wgsl_includes || text.find("{%") != std::string::npos) {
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

  bool is_unused_part(const Template& shader) {
    if (!is_fragment(*shader.source, shader.language)) return false;
    // Its tags may take in the rest of a kernel.
    const ReachableFiles found = graph_.from(shader, *shader.source);
    const Outline* own = found.files[0].outline;
    const auto is_rest = [&](const ReachableFiles::File& file) {
      return file.by_tag && !is_fragment(*file.source, shader.language);
    };
    if (own != nullptr && (!own->complete || std::ranges::any_of(found.files, is_rest)))
      return false;
    // An `#include` may bring WGSL its entry point. If not, the plan says that it is passed over.
    return shader.language == Language::glsl ||
           (own != nullptr && include_lines(shader.source->text).empty());
  }

  const Project& project_;
  Workspace& workspace_;
  CanonicalPaths& paths_;
  IncludeGraph graph_;
};

}  // namespace

std::vector<bool> find_headers(const std::vector<Template>& lone, const Project& project,
                               Workspace& workspace, CanonicalPaths& paths) {
  return HeaderFinder(project, workspace, paths).run(lone);
}

}  // namespace shadergen::tool
