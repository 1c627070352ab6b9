#pragma once

#include <cstddef>
#include <string_view>

#include "base/diagnostic.hpp"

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

struct Budget {
  size_t limit = kMaxSteps;
  std::string_view purpose = "one variant";
  size_t spent = 0;
};

// Gives this thread a fresh budget of steps.
void reset_steps();

// While it lives, this thread's steps come out of `budget`, and not out of the one before.
class OwnBudget {
 public:
  explicit OwnBudget(Budget budget = {});
  ~OwnBudget();
  OwnBudget(const OwnBudget&) = delete;
  OwnBudget& operator=(const OwnBudget&) = delete;

 private:
  Budget outer_;
};

// A step is one operation, one element made or compared, or kBytesPerStep of text made.
void spend(size_t steps);
inline void spend_bytes(size_t bytes) { spend(bytes / kBytesPerStep); }
// For text that is only read, which takes time but no memory.
inline void spend_reading(size_t bytes) { spend_bytes(bytes / 4); }
// At worst, a search compares `part` at every place in `text`.
inline void spend_searching(std::string_view text, std::string_view part) {
  spend_reading(text.size() * (1 + part.size() / 64));
}

// Held by each level of a recursion whose depth the input decides.
class Recursion {
 public:
  Recursion();
  ~Recursion();
  Recursion(const Recursion&) = delete;
  Recursion& operator=(const Recursion&) = delete;
};

// Values do not know where they stand, so their faults come with no place; `located` adds it.
template <typename... Args>
[[noreturn]] void fault(fmt::format_string<const Args&...> format, const Args&... args) {
  vfail({}, format, fmt::make_format_args(args...));
}

template <typename Action>
decltype(auto) located(Position where, const Action& action) {
  try {
    return action();
  } catch (Error& error) {
    if (error.diagnostics().front().where.file.empty()) error.move_to(where.locate());
    throw;
  }
}

}  // namespace shadergen::tool::lang
