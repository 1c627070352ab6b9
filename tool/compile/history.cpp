#include "compile/history.hpp"

#include "cache/entry.hpp"

namespace shadergen::tool {

BuildHistory::BuildHistory(const Cache& cache, Hash key)
    : entries_(get_entry<std::vector<Entry>>(cache, key).value_or(std::vector<Entry>{})) {}

void BuildHistory::save(Cache& cache, Hash key, const Compilation& compilation) {
  std::vector<Entry> entries;
  for (const BuiltKernel& built : compilation.kernels) {
    Entry& entry = entries.emplace_back(Entry{built.kernel->name, built.job->options.text()});
    for (const SourceUnit& unit : built.kernel->units) entry.units.push_back(unit.text->hash);
  }
  put_entry(cache, key, entries);
}

std::unordered_set<Hash> BuildHistory::texts() const {
  std::unordered_set<Hash> all;
  for (const Entry& entry : entries_) all.insert(entry.units[0]);
  return all;
}

std::string BuildHistory::change_in(const Entry& old, const BuiltKernel& built) {
  if (const std::string options = built.job->options.text(); options != old.options) {
    return fmt::format("its options changed from '{}' to '{}'", old.options, options);
  }
  const SourceUnits& units = built.kernel->units;
  for (size_t i = 0; i < units.size(); ++i) {
    if (i < old.units.size() && units[i].text->hash == old.units[i]) continue;
    return fmt::format(
        fmt::runtime(i == 0 ? "what {} expands to changed" : "its include {} changed"),
        units[i].source->path);
  }
  return "";
}

std::vector<std::string> BuildHistory::explain(const Compilation& compilation) const {
  constexpr std::array<std::string_view, 3> kOutcomes{
      "taken from the cache", "compiled, to a module that was already optimised", "compiled"};
  std::map<std::string_view, const Entry*> by_name;
  for (const Entry& entry : entries_) by_name[entry.name] = &entry;
  std::vector<std::string> lines;
  for (const BuiltKernel& built : compilation.kernels) {
    const auto old = by_name.find(built.kernel->name);
    std::string cause = old != by_name.end() ? change_in(*old->second, built)
                        : entries_.empty()
                            ? "the cache knows no earlier build here by this shadergen"
                            : "it is new";
    const CacheUse cache_use = built.cache_use;
    if (cause.empty() && cache_use == CacheUse::hit) continue;
    if (cause.empty()) cause = "the cache lacks it";
    lines.push_back(fmt::format("{}: {}; {}", built.kernel->name, cause,
                                kOutcomes[static_cast<size_t>(cache_use)]));
  }
  return lines;
}

}  // namespace shadergen::tool
