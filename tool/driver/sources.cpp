#include "driver/sources.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "driver/directives.hpp"
#include "driver/ownership.hpp"

namespace shadergen::tool {
namespace {

class Flattener {
 public:
  explicit Flattener(const Units& units) {
    for (const Unit& unit : std::span(units).subspan(1)) {
      used_[{units[unit.request.from].source, unit.request.name}] = &unit;
    }
  }

  void append(const Unit& unit, std::string& out) {
    const std::string_view text = unit.text->output.text;
    open_.push_back(unit.source);
    size_t copied = 0;
    for (const IncludeLine& line : include_lines(text)) {
      const auto header = used_.find({unit.source, line.name});
      if (header == used_.end()) continue;
      out += text.substr(copied, line.start - copied);
      copied = line.end;
      // A guarded header that comes round to itself adds nothing the second time.
      if (std::ranges::count(open_, header->second->source) == 0) append(*header->second, out);
      if (!out.ends_with('\n')) out += '\n';
    }
    out += text.substr(copied);
    open_.pop_back();
    if (out.size() > kMaxIncludedBytes) {
      fail(Location{unit.source->path}, "with its includes, the text passes the limit of {} MiB",
           kMaxIncludedBytes >> 20);
    }
  }

 private:
  std::map<std::pair<const Source*, std::string_view>, const Unit*> used_;
  std::vector<const Source*> open_;
};

std::string file_name_of(const BuiltKernel& kernel) {
  return kernel.planned->name + (kernel.job->owner->language == Language::wgsl ? ".wgsl" : ".glsl");
}

// Where each unit has to be for its `#include` to find it.
std::vector<std::string> places_of(const BuiltKernel& kernel) {
  std::vector<std::string> places{file_name_of(kernel)};
  for (const Unit& unit : std::span(kernel.translation->units).subspan(1)) {
    const IncludeRequest& request = unit.request;
    const fs::path folder = request.quoted ? fs::path(places[request.from]).parent_path() : "";
    places.push_back((folder / request.name).lexically_normal().generic_string());
  }
  return places;
}

}  // namespace

std::string flattened(const Units& units) {
  std::string out;
  Flattener(units).append(units[0], out);
  return out;
}

std::vector<OutputFile> source_files(const std::vector<BuiltKernel>& kernels) {
  std::vector<std::vector<std::string>> places;
  std::map<std::string, std::optional<Hash>> claims;  // nothing where texts compete for a place
  for (const BuiltKernel& kernel : kernels) {
    places.push_back(places_of(kernel));
    for (size_t i = 0; i < places.back().size(); ++i) {
      const Hash text = kernel.translation->units[i].text->hash;
      std::optional<Hash>& claim =
          claims.try_emplace(to_lower(places.back()[i]), text).first->second;
      if (claim != text || i == 0 || !stays_inside(places.back()[i])) claim.reset();
    }
  }
  std::map<std::string, std::string> texts;
  for (size_t k = 0; k < kernels.size(); ++k) {
    const Units& units = kernels[k].translation->units;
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
  return files;
}

}  // namespace shadergen::tool
