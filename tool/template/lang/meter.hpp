#pragma once

#include <cstddef>
#include <string_view>

#include "template/lang/budget.hpp"

// How the inside of template/ and spec/ pays out of the Budget that an entry point was given.
// Making any Value costs steps, even by an implicit conversion, which can take no argument.
namespace shadergen::tool::lang {

// Each entry point holds one. While it lives, `spend` on this thread pays out of `budget`.
class Meter {
 public:
  explicit Meter(Budget& budget);
  ~Meter();
  Meter(const Meter&) = delete;
  Meter& operator=(const Meter&) = delete;

 private:
  Budget* outer_;
};

// Free where there is no Meter, as when a caller makes a Value of its own.
void spend(size_t steps);
inline void spend_bytes(size_t bytes) { spend(bytes / kBytesPerStep); }
// For text that is only read, which takes time but no memory.
inline void spend_reading(size_t bytes) { spend_bytes(bytes / 4); }
// At worst, a search compares `part` at every place in `text`.
inline void spend_searching(std::string_view text, std::string_view part) {
  spend_reading(text.size() * (1 + part.size() / 64));
}

// Held by each level of a recursion whose depth the input decides.
class RecursionGuard {
 public:
  RecursionGuard();
  ~RecursionGuard();
  RecursionGuard(const RecursionGuard&) = delete;
  RecursionGuard& operator=(const RecursionGuard&) = delete;
};

}  // namespace shadergen::tool::lang
