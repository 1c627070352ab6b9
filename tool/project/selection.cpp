#include "project/selection.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "shadergen/tuning.hpp"

namespace shadergen::tool {

Selection::Selection(const Request& request, Workspace& workspace)
    : everything_(request.only.empty() && request.only_files.empty()) {
  for (const std::string& pattern : request.only) add(pattern, {});
  for (const fs::path& path : request.only_files) {
    const Source& file = workspace.read(path);
    if (Tuning::is_tuning(file.text)) {
      const Tuning tuning = Tuning::parse(file.text, path_text(path));
      for (const TunedChoice& entry : tuning.entries()) add(entry.choice.kernel, {path_text(path)});
      continue;
    }
    for (uint32_t number = 1; const std::string_view line : split(file.text, "\n")) {
      const std::string_view pattern = trim(line);
      if (!pattern.empty() && pattern[0] != '#') {
        add(pattern, file.locate(static_cast<size_t>(pattern.data() - file.text.data()), number));
      }
      ++number;
    }
  }
}

void Selection::add(std::string_view pattern, const Location& where) {
  (pattern.find_first_of("*?") == std::string_view::npos ? names_ : globs_).emplace(pattern, where);
}

bool Selection::wants(const std::string& kernel) const {
  return everything_ || names_.contains(kernel) ||
         std::ranges::any_of(globs_,
                             [&](const auto& glob) { return glob_match(glob.first, kernel); });
}

bool Selection::may_want(const std::string& variant) const {
  const std::string stem = variant + '_';
  const auto next = names_.lower_bound(stem);
  return wants(variant) || (next != names_.end() && next->first.starts_with(stem)) ||
         std::ranges::any_of(globs_, [&](const auto& glob) {
           const std::string fixed = glob.first.substr(0, glob.first.find_first_of("*?"));
           return stem.starts_with(fixed) || fixed.starts_with(stem);
         });
}

void Selection::check_all_used(const std::vector<std::string_view>& kernels) const {
  if (everything_) return;
  constexpr size_t kMostFaults = 20;
  const std::set<std::string_view> known(kernels.begin(), kernels.end());
  Diagnostics faults;
  for (const auto& [name, where] : names_) {
    if (known.contains(name) || faults.size() == kMostFaults) continue;
    faults.push_back(
        {.where = where,
         .text = fmt::format("no kernel is named '{}'{}", name, did_you_mean(name, kernels))});
  }
  for (const auto& glob : globs_) {
    const auto matches = [&](std::string_view kernel) { return glob_match(glob.first, kernel); };
    if (std::ranges::any_of(kernels, matches)) continue;
    faults.push_back(
        {.where = glob.second, .text = fmt::format("no kernel matches '{}'", glob.first)});
  }
  if (!faults.empty()) throw Error(std::move(faults));
}

}  // namespace shadergen::tool
