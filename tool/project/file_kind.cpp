#include "project/file_kind.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "base/text.hpp"

namespace shadergen::tool {
namespace {

struct Ending {
  std::string_view text;
  FileKind kind;
};

constexpr std::array<Ending, 8> kEndings{{{".yaml", FileKind::spec},
                                          {".yml", FileKind::spec},
                                          {".comp.glsl", FileKind::glsl},
                                          {".glsl", FileKind::glsl},
                                          {".comp", FileKind::glsl},
                                          {".wgsl", FileKind::wgsl},
                                          {".glslh", FileKind::header},
                                          {".h", FileKind::header}}};

// The kind, and the length of the stem.
std::pair<FileKind, size_t> classify(std::string_view file_name) {
  const std::string lower = to_lower(file_name);
  for (const std::string_view outer : template_endings()) {
    if (!lower.ends_with(outer)) continue;
    const std::string_view name = std::string_view(lower).substr(0, lower.size() - outer.size());
    for (const auto& [text, kind] : kEndings) {
      if (!name.ends_with(text) || (kind == FileKind::spec && !outer.empty())) continue;
      return {kind, name.size() - text.size()};
    }
  }
  return {FileKind::other, file_name.size()};
}

}  // namespace

FileKind kind_of(std::string_view file_name) { return classify(file_name).first; }

const Dialect* dialect_by_ending(std::string_view file_name) {
  const std::string ending =
      to_lower(file_name.substr(std::min(file_name.rfind('.'), file_name.size())));
  return dialect_with_ending(ending);
}

std::string_view stem_of(std::string_view file_name) {
  return file_name.substr(0, classify(file_name).second);
}

}  // namespace shadergen::tool
