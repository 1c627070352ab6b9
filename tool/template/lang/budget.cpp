#include "template/lang/budget.hpp"

namespace shadergen::tool::lang {
namespace {

thread_local Budget current;
thread_local size_t recursion_depth = 0;

}  // namespace

void reset_steps() { current = {}; }

OwnBudget::OwnBudget(Budget budget) : outer_(std::exchange(current, budget)) {}

OwnBudget::~OwnBudget() { current = outer_; }

void spend(size_t steps) {
  if (steps > current.limit - current.spent) {
    current.spent = 0;  // reporting the fault takes steps too
    throw OutOfSteps(
        Diagnostic{.text = fmt::format("this takes more than the limit of {} steps for {}",
                                       current.limit, current.purpose)});
  }
  current.spent += steps;
}

Recursion::Recursion() {
  if (recursion_depth == kMaxRecursion) {
    fault("calls, blocks and values nest deeper than the limit of {}", kMaxRecursion);
  }
  spend(1);
  ++recursion_depth;
}

Recursion::~Recursion() { --recursion_depth; }

}  // namespace shadergen::tool::lang
