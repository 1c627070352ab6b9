#include "sanitize/report/summary.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace shadergen::tool::report {
namespace {

uint64_t sum(const std::map<std::string, uint64_t>& counts) {
  const auto values = std::views::values(counts);
  return std::accumulate(values.begin(), values.end(), uint64_t{0});
}

std::string dispatches(uint64_t count) {
  return fmt::format("{} dispatch{}", count, count == 1 ? "" : "es");
}

// "a, b, c and 4 more".
std::string first_few(const auto& names) {
  constexpr size_t kShown = 3;
  std::string text;
  for (const std::string& name : names | std::views::take(kShown)) {
    text += (text.empty() ? "" : ", ") + name;
  }
  return names.size() > kShown ? fmt::format("{} and {} more", text, names.size() - kShown) : text;
}

}  // namespace

Diagnostics Summary::add(const std::vector<Record>& records) {
  Diagnostics fresh;
  for (const Record& record : records) {
    if (const auto* count = std::get_if<Count>(&record)) {
      counts_[count->event][count->reason][count->kernel] += count->times;
      continue;
    }
    const auto& finding = std::get<Finding>(record);
    if (std::ranges::any_of(suppressions_, [&](const auto& one) { return one.matches(finding); })) {
      suppressed_.insert(finding.key);
      continue;
    }
    if (!reported_.contains(finding.key)) {
      fresh.push_back(finding.diagnostic);
      const Location& where = finding.diagnostic.where;
      headlines_[finding.key] =
          where.line == 0 ? finding.kind
                          : fmt::format("{} at {}:{}", finding.kind, where.file, where.line);
    }
    reported_[finding.key].insert(finding.kernel);
  }
  return fresh;
}

Summary::ByReason Summary::counts(Event event) const {
  const auto recorded = [&](Event which) {
    const auto found = counts_.find(which);
    return found != counts_.end() ? found->second : ByReason{};
  };
  ByReason result = recorded(event);
  if (event != Event::skipped) return result;
  ByKernel open = recorded(Event::submitted)[""];
  for (const Event outcome : {Event::checked_in_full, Event::checked_in_part, Event::skipped}) {
    for (const auto& [reason, kernels] : recorded(outcome)) {
      for (const auto& [kernel, times] : kernels) open[kernel] -= std::min(open[kernel], times);
    }
  }
  for (const auto& [kernel, times] : open) {
    if (times != 0) result["the program ended before the check"][kernel] = times;
  }
  return result;
}

uint64_t Summary::total(Event event) const {
  uint64_t all = 0;
  for (const auto& [reason, kernels] : counts(event)) all += sum(kernels);
  return all;
}

std::string Summary::text() const {
  std::string text =
      fmt::format("shadergen sanitize: {}: {} checked in full, {} in part, {} skipped\n",
                  dispatches(total(Event::submitted)), total(Event::checked_in_full),
                  total(Event::checked_in_part), total(Event::skipped));
  for (const Event event : {Event::checked_in_part, Event::skipped}) {
    for (const auto& [reason, kernels] : counts(event)) {
      text += fmt::format("  {} {}: {} ({})\n", sum(kernels),
                          event == Event::skipped ? "skipped" : "in part", reason,
                          first_few(std::views::keys(kernels)));
    }
  }
  text += fmt::format("shadergen sanitize: {} finding{}", reported_.size(),
                      reported_.size() == 1 ? "" : "s");
  text += suppressed_.empty() ? "\n" : fmt::format(", {} suppressed\n", suppressed_.size());
  std::multiset<std::string> lines;
  for (const auto& [key, kernels] : reported_) {
    lines.insert(fmt::format("  {} ({})\n", headlines_.at(key), first_few(kernels)));
  }
  return std::accumulate(lines.begin(), lines.end(), text);
}

Diagnostics Summary::verdict() const {
  Diagnostics messages;
  if (const uint64_t times = total(Event::ran_at_other_subgroup_size)) {
    messages.push_back(
        {.severity = Severity::warning,
         .text = fmt::format("the driver ran {} at its own subgroup size, so the results that the "
                             "program got may not be those of the size that was checked",
                             dispatches(times))});
  }
  if (total(Event::checked_in_full) + total(Event::checked_in_part) != 0) return messages;
  const char* const why = total(Event::submitted) != 0 ? "every dispatch was skipped"
                          : total(Event::device_opened) != 0
                              ? "the program submitted no compute dispatch"
                              : "the program opened no Vulkan device under the layer";
  messages.push_back({.text = fmt::format("nothing was checked: {}", why)});
  return messages;
}

}  // namespace shadergen::tool::report
