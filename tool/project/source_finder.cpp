#include "project/source_finder.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "project/file_kind.hpp"

namespace shadergen::tool {
namespace {

constexpr std::array<std::string_view, 3> kShaderEndings{".glsl", ".comp", ".wgsl"};
constexpr std::array<std::string_view, 2> kHeaderEndings{".glslh", ".h"};

bool path_ends_with(const fs::path& path, const fs::path& tail) {
  std::string wanted = path_text(tail.lexically_normal());
  while (wanted.starts_with("../")) wanted.erase(0, 3);
  return ('/' + tidy(path)).ends_with('/' + wanted);
}

}  // namespace

void SourceFinder::add_shader(const fs::path& path) {
  shaders_.emplace(op_name_of(path_text(path.filename())), path);
}

void SourceFinder::add_header(const fs::path& path) {
  headers_.emplace(stem_of(path_text(path.filename())), path);
}

std::vector<std::string_view> SourceFinder::shader_names() const {
  std::vector<std::string_view> stems;
  for (const auto& entry : shaders_) stems.push_back(entry.first);
  return stems;
}

std::vector<fs::path> SourceFinder::sources_among(const FilesByStem& inputs, const Op& op) {
  const std::string name = path_text(fs::path(op.source).filename());
  const auto [first, last] = inputs.equal_range(op.source.empty() ? op.name : op_name_of(name));
  std::vector<fs::path> found;
  for (auto it = first; it != last; ++it) {
    if (op.source.empty() || path_ends_with(it->second, op.source)) found.push_back(it->second);
  }
  return found;
}

std::vector<fs::path> SourceFinder::sources_in(const fs::path& folder, const Op& op,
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
    // "sky_vert" is the name of sky.vert.
    if (const size_t mark = op.name.rfind('_');
        mark != std::string::npos && kind_of(endings[0]) == FileKind::glsl) {
      const std::string staged = std::string(op.name).replace(mark, 1, ".");
      for (const std::string_view rest : {"", ".glsl"}) {
        if (stage_by_ending(staged) != Stage::compute)
          probe(fmt::format("{}{}{}", staged, rest, outer));
      }
    }
    if (!found.empty()) break;
  }
  return found;
}

std::vector<fs::path> SourceFinder::find_sources(const Op& op, const fs::path& spec_folder,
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

bool SourceFinder::is_template(const Source& header, const Op& op) {
  return op.dialect != nullptr || request_.dialect != nullptr ||
         dialect_by_ending(header.path) != nullptr ||
         expander_.dialect_of(header, Language::glsl,
                              op.variants.empty() ? overrides_ : op.variants[0].params) !=
             &dialect::kPlain;
}

const Source& SourceFinder::source_of(const Op& op, const fs::path& spec_folder) {
  std::vector<fs::path> found = find_sources(op, spec_folder, shaders_, kShaderEndings);
  if (found.empty()) {
    found = find_sources(op, spec_folder, headers_, kHeaderEndings);
    // A header that only shares the name of a missing shader must not hide that it is missing.
    std::erase_if(found, [&](const fs::path& path) {
      return op.source.empty() && !is_template(workspace_.read(path), op);
    });
  }
  if (found.size() > 1) {
    fail(op.defined_at, "the shader of '{}' could be {} or {}; choose one with 'source:'", op.name,
         path_text(found[0]), path_text(found[1]));
  }
  if (!found.empty()) return workspace_.read(found[0]);
  fail(op.defined_at, "there is no {} beside the spec, among the inputs or in a -I folder{}",
       op.source.empty() ? op.name + ".glsl, .comp or .wgsl" : op.source,
       did_you_mean(op.source.empty() ? op.name : stem_of(op.source), shader_names()));
}

bool SourceFinder::has_shader(std::string_view name, const fs::path& spec_folder) {
  const Op op{.name = std::string(name)};
  const auto is_glslh = [](const fs::path& path) { return path.extension() == ".glslh"; };
  return !find_sources(op, spec_folder, shaders_, kShaderEndings).empty() ||
         std::ranges::any_of(sources_among(headers_, op), is_glslh);
}

std::vector<fs::path> SourceFinder::shaders_in(const fs::path& folder, const Op& op) {
  return sources_in(folder, op, kShaderEndings);
}

}  // namespace shadergen::tool
