// Runs candidates on the device, all on the same inputs.
#pragma once

#include <map>

#include "execute/dispatch/device_executor.hpp"
#include "execute/dispatch/timing.hpp"
#include "execute/tune/search_space.hpp"

namespace shadergen::tool::tune {

struct Outcome {
  Candidate candidate;
  double difference = 0;      // from the reference, of the output that is furthest
  std::vector<double> times;  // in microseconds, least first; none if it was rejected
  std::string rejection;      // empty if it was not
  Work work;

  // Of the times: 1 is the lower quartile, 2 the median and 3 the upper.
  double quartile(std::size_t which) const {
    return times.empty() ? 0 : times[(times.size() - 1) * which / 4];
  }
  double microseconds() const { return quartile(2); }
};

// Checks each candidate against the first, which is the reference, and times those that pass.
class Evaluator {
 public:
  // Without a tolerance, each output has the default one of its type.
  Evaluator(DeviceExecutor& executor, std::optional<double> tolerance)
      : executor_(executor), tolerance_(tolerance), launcher_(executor.device(), {}) {}

  // Throws Error for a fault in the spec or in the reference.
  Outcome evaluate(Candidate candidate);

 private:
  void check(const Launch& launch, const RunOutput& output, Outcome& outcome);
  void check_output(const TensorSpec& tensor, const TensorResult& output, Outcome& outcome);
  void reject(const TensorSpec& tensor, const std::string& fault, Outcome& outcome) const;

  DeviceExecutor& executor_;
  std::optional<double> tolerance_;
  Launcher launcher_;
  Benchmark benchmark_;
  std::map<std::string, Array> reference_outputs_;
  bool has_reference_ = false;
};

}  // namespace shadergen::tool::tune
