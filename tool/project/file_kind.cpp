#include "project/file_kind.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "base/text.hpp"

namespace shadergen::tool {
namespace {

struct Ending {
  std::string text;
  FileKind kind;
  Stage stage = Stage::compute;
};

// One that ends with another comes before it.
const std::vector<Ending>& known_endings() {
  static const std::vector<Ending> all = [] {
    std::vector<Ending> endings{{".yaml", FileKind::spec},
                                {".yml", FileKind::spec},
                                {".wgsl", FileKind::wgsl},
                                {".glslh", FileKind::header},
                                {".h", FileKind::header}};
    for (const StageSpelling& spelling : stage_spellings()) {
      for (const std::string_view rest : {".glsl", ""}) {
        endings.push_back(
            {fmt::format(".{}{}", spelling.ending, rest), FileKind::glsl, spelling.stage});
      }
    }
    endings.push_back({".glsl", FileKind::glsl});
    return endings;
  }();
  return all;
}

struct ClassifiedName {
  FileKind kind;
  size_t stem_length;
  Stage stage = Stage::compute;
};

ClassifiedName classify(std::string_view file_name) {
  const std::string lower = to_lower(file_name);
  for (const std::string_view outer : template_endings()) {
    if (!lower.ends_with(outer)) continue;
    const std::string_view name = std::string_view(lower).substr(0, lower.size() - outer.size());
    for (const auto& [text, kind, stage] : known_endings()) {
      if (!name.ends_with(text) || (kind == FileKind::spec && !outer.empty())) continue;
      return {kind, name.size() - text.size(), stage};
    }
  }
  return {FileKind::other, file_name.size()};
}

}  // namespace

FileKind kind_of(std::string_view file_name) { return classify(file_name).kind; }

Stage stage_by_ending(std::string_view file_name) { return classify(file_name).stage; }

std::string op_name_of(std::string_view file_name) {
  const ClassifiedName name = classify(file_name);
  const std::string_view stem = file_name.substr(0, name.stem_length);
  return name.stage == Stage::compute ? std::string(stem)
                                      : fmt::format("{}_{}", stem, spelling_of(name.stage).ending);
}

const Dialect* dialect_by_ending(std::string_view file_name) {
  const std::string ending =
      to_lower(file_name.substr(std::min(file_name.rfind('.'), file_name.size())));
  return dialect_with_ending(ending);
}

std::string_view stem_of(std::string_view file_name) {
  return file_name.substr(0, classify(file_name).stem_length);
}

}  // namespace shadergen::tool
