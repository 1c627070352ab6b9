// Runs candidates on the device, all on the same inputs.
#pragma once

#include <chrono>
#include <functional>
#include <map>

#include "tune/space.hpp"
#include "workbench/operand.hpp"

namespace shadergen::tool::tune {

struct Outcome {
  Candidate candidate;
  double difference = 0;    // from the reference, of the output that is furthest
  double microseconds = 0;  // 0 if it was rejected
  std::string rejection;    // empty if it was not
};

class Rig {
 public:
  // Without a tolerance, each output has the usual one of its type.
  Rig(Device& device, std::optional<double> tolerance) : device_(device), tolerance_(tolerance) {}

  // The first candidate to run is the reference. Throws Error for faults in the recipe.
  Outcome run(const Contender& contender, Candidate candidate);

 private:
  struct Tensor {
    std::vector<std::uint64_t> shape;  // as the recipe gives it
    Scalar type;
    Operand operand;
    Array expected;  // of an output
  };

  void provide(const TensorRecipe& recipe, const Contender& contender, const lang::ScopePtr& scope);
  Grid grid_of(const GridRecipe& grid, const NamedArguments& arguments,
               const lang::ScopePtr& scope);
  std::function<void(Commands&)> recorder(const KernelInfo& kernel, const Recipe& recipe,
                                          const GridRecipe& grid, const lang::ScopePtr& scope);
  void compare_outputs(const Recipe& recipe, Outcome& outcome);

  Device& device_;
  std::optional<double> tolerance_;
  std::map<std::string, Tensor> tensors_;
  bool has_reference_ = false;
  std::chrono::steady_clock::time_point cool_at_;  // when the device will need warming again
};

}  // namespace shadergen::tool::tune
