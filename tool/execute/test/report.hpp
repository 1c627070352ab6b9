// What `shadergen test` says of a suite.
#pragma once

#include "execute/dispatch/findings.hpp"
#include "execute/test/suite.hpp"

namespace shadergen::tool {

// The words of the command that ran the suite, without the flags that choose among its cases.
using CommandWords = std::vector<std::string>;

// The faults of one case, the last of them with the command that repeats it.
Diagnostics case_messages(const CaseResult& result, const CommandWords& command);

// The messages of a suite as it runs. A fault in a spec, or a finding of the sanitizer, stands once
// however many cases meet it.
class SuiteMessages {
 public:
  explicit SuiteMessages(CommandWords command) : command_(std::move(command)) {}

  // Takes one case at each subgroup size, and gives what can be said at once.
  Diagnostics add(std::span<const CaseResult> sizes);
  // The findings, and an error if nothing was tested.
  Diagnostics at_end(const SuiteResult& suite) const;

 private:
  CommandWords command_;
  FindingLog findings_;
  std::set<std::tuple<std::string, uint32_t, uint32_t>> faulty_places_;
};

// Whether something was tested, and nothing failed.
bool has_passed(const SuiteResult& suite);

// What kernels printed, a line for each op, what was skipped and why, and the totals.
std::string suite_summary(const SuiteResult& suite);

// The same in JUnit's XML, with a suite for each op.
std::string junit_report(const SuiteResult& suite, const CommandWords& command);

// In the order in which each first appears.
std::vector<std::pair<std::string, std::vector<const CaseResult*>>> cases_by_op(
    const SuiteResult& suite);

}  // namespace shadergen::tool
