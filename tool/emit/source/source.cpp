#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "emit/emitter.hpp"
#include "emit/source/flatten.hpp"
#include "project/ownership.hpp"

namespace shadergen::tool {
namespace {

std::string file_name_of(const LibraryKernel& kernel) {
  if (kernel.language == Language::wgsl) return kernel.name + ".wgsl";
  // The ending is how another compiler knows the stage.
  const Stage stage = kernel.module->interface.stage;
  return fmt::format("{}.{}", kernel.name,
                     stage == Stage::compute ? "glsl" : spelling_of(stage).ending);
}

// Where each unit has to be for its `#include` to find it.
std::vector<std::string> places_of(const LibraryKernel& kernel) {
  std::vector<std::string> places{file_name_of(kernel)};
  for (const SourceUnit& unit : std::span(kernel.units).subspan(1)) {
    const IncludeRequest& request = unit.request;
    const fs::path folder = request.quoted ? fs::path(places[request.from]).parent_path() : "";
    places.push_back(path_text((folder / request.name).lexically_normal()));
  }
  return places;
}

}  // namespace

// source/<kernel>.glsl or .wgsl, and beside them the headers that they include. A kernel whose
// headers cannot be shared with the others is flattened.
Outputs emit_source(const EmitterInput& input) {
  const std::vector<const LibraryKernel*> kernels = input.library.kernels();
  std::vector<std::vector<std::string>> places;
  std::map<std::string, std::optional<Hash>> claims;  // nothing where texts compete for a place
  for (const LibraryKernel* kernel : kernels) {
    places.push_back(places_of(*kernel));
    for (size_t i = 0; i < places.back().size(); ++i) {
      const Hash text = kernel->units[i].text->hash;
      std::optional<Hash>& claim =
          claims.try_emplace(to_lower(places.back()[i]), text).first->second;
      if (claim != text || i == 0 || !stays_inside(places.back()[i])) claim.reset();
    }
  }
  std::map<std::string, std::string> texts;
  for (size_t k = 0; k < kernels.size(); ++k) {
    const SourceUnits& units = kernels[k]->units;
    const auto is_shared = [&](const std::string& place) {
      return claims[to_lower(place)].has_value();
    };
    if (!std::all_of(places[k].begin() + 1, places[k].end(), is_shared)) {
      texts[places[k][0]] = flattened(units);
      continue;
    }
    for (size_t i = 0; i < units.size(); ++i)
      texts.try_emplace(places[k][i], units[i].text->output.text);
  }
  std::vector<OutputFile> files;
  files.reserve(texts.size());
  for (auto& [place, text] : texts) files.push_back({"source/" + place, std::move(text)});
  return {std::move(files)};
}

}  // namespace shadergen::tool
