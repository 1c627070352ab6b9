#pragma once

#include <set>

#include "sanitize/report/suppressions.hpp"

namespace shadergen::tool::report {

// Sums up the records of a run.
class Summary {
 public:
  explicit Summary(std::vector<Suppression> suppressions)
      : suppressions_(std::move(suppressions)) {}

  // Gives the findings that are new and not suppressed.
  Diagnostics add(const std::vector<Record>& records);

  // For when the program has ended.
  std::string text() const;
  // What the counts call for: an error if nothing was checked, and warnings.
  Diagnostics verdict() const;
  bool has_findings() const { return !reported_.empty(); }

 private:
  using ByKernel = std::map<std::string, uint64_t>;
  using ByReason = std::map<std::string, ByKernel>;

  uint64_t total(Event event) const;
  ByReason counts(Event event) const;

  std::vector<Suppression> suppressions_;
  std::map<Event, ByReason> counts_;
  std::map<std::string, std::set<std::string>> reported_;  // the kernels, by key
  std::map<std::string, std::string> headlines_;           // by key
  std::set<std::string> suppressed_;
};

}  // namespace shadergen::tool::report
