// The kernels that a spec's launches need: those asked for, and those that they name.
#pragma once

#include <mutex>

#include "base/memo.hpp"
#include "compile/compilation.hpp"
#include "execute/dispatch/loaded_kernel.hpp"
#include "execute/launch/test_spec.hpp"

namespace shadergen::tool {

// A variant that was asked for and gave no kernel.
struct MissingVariant {
  const Template* owner;
  std::string name;
  std::string lack;  // what the compiler would need; empty if the variant has a fault
};

// The variants that the plan has no job for, as the compiler lacks an extension.
std::vector<MissingVariant> left_out_of(const Plan& plan);

// For the sanitizer, kernels keep their lines and are not optimised, whatever the spec says.
Compilation compile_to_run(Plan plan, const Request& request, Cache& cache, bool sanitized);

class Catalogue {
 public:
  // Compiles the kernels that the request selects from the ops that `wanted` accepts, and all that
  // these name under `prepare` and `reference`. Throws Error as make_plan does.
  Catalogue(const Request& request, Workspace& workspace,
            const std::function<bool(const Op&)>& wanted, bool sanitized);

  const Compilation& compilation() const { return compilation_; }
  const std::vector<const BuiltKernel*>& selected() const { return selected_; }
  const std::vector<MissingVariant>& missing() const { return missing_; }
  // The ops of which the request selects a kernel, and that `wanted` turned down.
  const std::vector<const Template*>& unwanted() const { return unwanted_; }

  // Any thread may call these. They throw Error for a fault in the spec.
  const std::vector<TestSpec>& sections(const Template& owner);
  SharedKernel load(const BuiltKernel& kernel, uint32_t subgroup_size);
  // Of an op's several kernels, the one whose parameters have the values that `scope` gives them.
  const BuiltKernel& companion(const CompanionSpec& spec, const lang::Scope& scope) const;

 private:
  void add_companions(const Template& owner, const Project& project,
                      std::set<const Template*>& companions);

  Compilation compilation_;
  std::vector<const BuiltKernel*> selected_;
  std::vector<MissingVariant> missing_;
  std::vector<const Template*> unwanted_;
  Memo<const Template*, std::vector<TestSpec>> sections_;
  Memo<std::string, SharedKernel> loaded_;
};

}  // namespace shadergen::tool
