// What `shadergen test` says of a suite.
#pragma once

#include "execute/test/suite.hpp"

namespace shadergen::tool {

// The words of the command that ran the suite, without the flags that choose among its cases.
using CommandWords = std::vector<std::string>;

// The faults of one case, the last of them with the command that repeats it.
Diagnostics case_messages(const CaseResult& result, const CommandWords& command);

// Every fault. One in a spec, or a finding of the sanitizer, stands once however many cases met it.
// There is also an error if nothing was tested.
Diagnostics suite_messages(const SuiteResult& suite, const CommandWords& command);

// What kernels printed, a line for each op, what was skipped and why, and the totals.
std::string suite_summary(const SuiteResult& suite);

// The same in JUnit's XML, with a suite for each op.
std::string junit_report(const SuiteResult& suite, const CommandWords& command);

// In the order in which each first appears.
std::vector<std::pair<std::string, std::vector<const CaseResult*>>> cases_by_op(
    const SuiteResult& suite);

}  // namespace shadergen::tool
