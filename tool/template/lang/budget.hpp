#pragma once

#include <cstddef>
#include <string_view>

#include "base/diagnostic.hpp"
#include "template/lang/fault.hpp"

// The limits that keep a runaway template from taking the machine.
namespace shadergen::tool::lang {

#ifdef SHADERGEN_FUZZ
inline constexpr size_t kMaxSteps = 20'000;  // or a fuzzer spends all its time in endless loops
#else
inline constexpr size_t kMaxSteps = 10'000'000;
#endif
inline constexpr size_t kMaxNesting = 100;  // of brackets, blocks and includes as they are written
inline constexpr size_t kMaxRecursion = 1000;  // of everything under way at one moment
inline constexpr size_t kMaxNameBytes = 200;
inline constexpr size_t kBytesPerStep = 4;
// Paid for each token and each node of a tree, this bounds the memory of parsing.
inline constexpr size_t kParseSteps = 4;

// Thrown for a limit on work, which the other variants of the template would only hit again.
class OutOfSteps : public Error {
 public:
  using Error::Error;
};

// The work that one task may do. A step is one operation, one element made or compared, or
// kBytesPerStep of text made. Calls that are given the same Budget share its limit.
class Budget {
 public:
  Budget() = default;
  // `purpose` ends the message: "this takes more than the limit of N steps for <purpose>".
  Budget(size_t limit, std::string_view purpose) : limit_(limit), purpose_(purpose) {}

  // Throws OutOfSteps.
  void spend(size_t steps) {
    if (steps > limit_ - spent_) run_out();
    spent_ += steps;
  }

 private:
  [[noreturn]] void run_out();

  size_t limit_ = kMaxSteps;
  std::string_view purpose_ = "one variant";
  size_t spent_ = 0;
};

// Throws Error if a recursion that is `depth` levels deep may go no deeper.
inline void check_recursion(size_t depth) {
  if (depth >= kMaxRecursion) {
    fault("calls, blocks and values nest deeper than the limit of {}", kMaxRecursion);
  }
}

}  // namespace shadergen::tool::lang
