// What is to be tried: kernels, and values for their constants.
#pragma once

#include <random>
#include <set>

#include "execute/tune/recipe.hpp"
#include "shadergen/device.hpp"
#include "shadergen/named_arguments.hpp"
#include "shadergen/tuning.hpp"

namespace shadergen::tool::tune {

// A kernel that agrees with the problem.
struct Contender {
  const Recipe* recipe = nullptr;
  const KernelInfo* kernel = nullptr;
  const KernelInfo* preparer = nullptr;
  lang::ScopePtr scope;           // the device's limits, its parameters and the problem
  std::vector<lang::Items> axes;  // the values of each entry of `try`
};

struct Candidate {
  std::size_t contender = 0;
  std::vector<std::size_t> point;  // an index on each axis
  lang::ScopePtr scope;            // over the contender's, with what was tried and derived
  KernelChoice choice;
};

// Sets each of the kernel's constants, push constants and uniforms that is named like a variable.
NamedArguments arguments_for(const KernelInfo& kernel, const lang::Scope& scope);

// Hands out candidates, none twice, that pass their `where` and fit the device.
class Space {
 public:
  Space(std::vector<Contender> contenders, const Device& device);

  const Contender& contender(const Candidate& candidate) const {
    return contenders_[candidate.contender];
  }
  // The earliest in the order of `try`: of the named kernel, or of the first that has any.
  std::optional<Candidate> first(std::string_view kernel);
  // Up to `count`, spread evenly over the kernels. Fewer only if no more are found.
  std::vector<Candidate> sample(std::size_t count);
  // Up to `count` that differ from one of `best` in a value or two.
  std::vector<Candidate> near(const std::vector<Candidate>& best, std::size_t count);

  // Why the device turned down a candidate, the last time that it did.
  const std::string& refusal() const { return refusal_; }

 private:
  std::optional<Candidate> take(std::size_t contender, std::vector<std::size_t> point);
  std::optional<Candidate> draw(std::size_t contender);

  std::vector<Contender> contenders_;
  const Device& device_;
  std::vector<std::vector<std::uint64_t>> unvisited_;  // of each contender, in random order
  std::set<std::pair<std::size_t, std::vector<std::size_t>>> visited_;
  std::set<std::string> taken_;
  std::mt19937_64 random_;
  std::string refusal_;
};

}  // namespace shadergen::tool::tune
