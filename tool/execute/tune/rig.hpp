// Runs candidates on the device, all on the same inputs.
#pragma once

#include <chrono>
#include <functional>
#include <map>

#include "execute/poison.hpp"
#include "execute/tune/space.hpp"

namespace shadergen::tool::tune {

struct Outcome {
  Candidate candidate;
  double difference = 0;      // from the reference, of the output that is furthest
  std::vector<double> times;  // in microseconds, least first; none if it was rejected
  std::string rejection;      // empty if it was not

  // 2 is the median.
  double quartile(std::size_t which) const {
    return times.empty() ? 0 : times[(times.size() - 1) * which / 4];
  }
  double microseconds() const { return quartile(2); }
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
  void judge(const TensorRecipe& named, Output output, Outcome& outcome);
  void check(const Recipe& recipe, const std::function<void()>& dispatch_again, Outcome& outcome);
  void reject(const TensorRecipe& named, const std::string& fault, Outcome& outcome) const;

  Device& device_;
  std::optional<double> tolerance_;
  std::map<std::string, Tensor> tensors_;
  bool has_reference_ = false;
  std::chrono::steady_clock::time_point cool_at_;  // when the device will need warming again
};

}  // namespace shadergen::tool::tune
