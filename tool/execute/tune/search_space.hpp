// What is to be tried: kernels, and values for their constants.
#pragma once

#include <random>
#include <set>

#include "execute/launch/launcher.hpp"
#include "execute/launch/names.hpp"
#include "execute/tune/tune_spec.hpp"
#include "shadergen/tuning.hpp"

namespace shadergen::tool::tune {

// A kernel that agrees with the problem.
struct TunableKernel {
  const TuneSpec* section = nullptr;
  Launch launch;  // its scope has the device's limits, its parameters and the problem
  Axes axes;
};

// A kernel with a value for each entry of `try`.
struct Candidate {
  std::size_t kernel_index = 0;
  std::vector<std::size_t> point;  // an index on each axis
  Launch launch;                   // its scope has what was tried and derived too
  KernelChoice choice;
};

// Hands out candidates, none twice, that pass their `where` and fit the device.
class SearchSpace {
 public:
  SearchSpace(std::vector<TunableKernel> kernels, const DeviceInfo& device);

  // The earliest in the order of `try`: of the named kernel, or of the first that has any.
  std::optional<Candidate> first(std::string_view kernel);
  // Up to `count`, spread evenly over the kernels. Fewer only if no more are found.
  std::vector<Candidate> sample(std::size_t count);
  // Up to `count` that differ from one of `best` in a value or two.
  std::vector<Candidate> near(const std::vector<Candidate>& best, std::size_t count);

  // Why the device turned down a candidate, the last time that it did.
  const std::string& refusal() const { return refusal_; }

 private:
  std::optional<Candidate> take(std::size_t kernel_index, std::vector<std::size_t> point);
  std::optional<Candidate> draw(std::size_t kernel_index);

  std::vector<TunableKernel> kernels_;
  const DeviceInfo& device_;
  std::vector<std::vector<std::uint64_t>> unvisited_;  // of each kernel, in random order
  std::set<std::pair<std::size_t, std::vector<std::size_t>>> visited_;
  std::set<std::string> taken_;
  std::mt19937_64 random_;
  std::string refusal_;
};

}  // namespace shadergen::tool::tune
