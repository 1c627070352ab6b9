#include "lang/budget.hpp"

namespace shadergen::tool::lang {
namespace {

thread_local size_t steps_left = kMaxSteps;
thread_local size_t recursion_depth = 0;

}  // namespace

void reset_steps() { steps_left = kMaxSteps; }

size_t steps_spent() { return kMaxSteps - steps_left; }

void spend(size_t steps) {
  if (steps > steps_left) {
    reset_steps();
    throw OutOfSteps(
        Diagnostic{.text = fmt::format("this takes more than the limit of {} steps for one variant",
                                       kMaxSteps)});
  }
  steps_left -= steps;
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
