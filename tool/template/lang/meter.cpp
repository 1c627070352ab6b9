#include "template/lang/meter.hpp"

#include <utility>

namespace shadergen::tool::lang {
namespace {

// Null and 0 whenever this thread is in no entry point, so no call leaves anything for the next.
thread_local Budget* metered = nullptr;
thread_local size_t recursion_depth = 0;

}  // namespace

Meter::Meter(Budget& budget) : outer_(std::exchange(metered, &budget)) {}

Meter::~Meter() { metered = outer_; }

void spend(size_t steps) {
  if (metered != nullptr) metered->spend(steps);
}

RecursionGuard::RecursionGuard() {
  check_recursion(recursion_depth);
  spend(1);
  ++recursion_depth;
}

RecursionGuard::~RecursionGuard() { --recursion_depth; }

}  // namespace shadergen::tool::lang
