// Runs candidates on the device, all on the same inputs.
#pragma once

#include <chrono>
#include <map>

#include "tune/space.hpp"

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
    std::vector<std::uint64_t> shape;
    Scalar type = Scalar::none;
    Buffer<> buffer;
    Image image;                      // if a kernel takes it as one; the buffer then feeds it
    std::vector<std::byte> initial;   // of an input
    std::vector<std::byte> expected;  // of an output
  };

  Tensor& tensor_for(const TensorRecipe& recipe, const Contender& contender,
                     const lang::ScopePtr& scope);
  std::function<void(Commands&)> recorder(const KernelInfo& kernel, const Recipe& recipe,
                                          const GridRecipe& grid, const lang::ScopePtr& scope);
  void reset_outputs(const Recipe& recipe, Commands& commands);
  void compare_outputs(const Recipe& recipe, Outcome& outcome);

  Device& device_;
  std::optional<double> tolerance_;
  std::map<std::string, Tensor> tensors_;
  bool has_reference_ = false;
  std::chrono::steady_clock::time_point cool_at_;  // when the device will need warming again
};

}  // namespace shadergen::tool::tune
