// The `test` section of an op's spec.
#pragma once

#include "execute/launch/launch_spec.hpp"
#include "spec/spec.hpp"

namespace shadergen::tool {

inline constexpr size_t kMaxCases = 100'000;

struct PythonSpec {
  Location where;
  std::string file;  // as the spec has it
  std::string function;
};

struct TestSpec {
  const spec::YamlNode* node = nullptr;
  std::vector<lang::Bindings> cases;
  std::set<std::string> varying;  // the names that differ between them
  size_t first_case = 1;          // its number among those of all the op's sections
  // From `tune`, for the names that a case leaves out.
  lang::Bindings problem;
  NamedFormulas tried;
  LaunchSpec launch;
  std::vector<TensorFormula> expected;
  // One of these may give the outputs that `expected` does not.
  std::optional<CompanionSpec> reference_kernel;
  std::optional<PythonSpec> python;
  ToleranceSpec tolerance;
};

// One for each section. For an op that has only `tune`, there is one with its launch and its
// problem, and nothing to compare with. Throws Error.
std::vector<TestSpec> read_test_specs(const Op& op);

// Throws Error unless every output, and nothing else, has something to be compared with.
void check_expectations(const TestSpec& test);

}  // namespace shadergen::tool
