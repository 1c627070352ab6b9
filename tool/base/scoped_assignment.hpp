#pragma once

#include <type_traits>
#include <utility>

namespace shadergen::tool {

// Sets a variable for as long as it lives.
template <typename T>
class ScopedAssignment {
 public:
  ScopedAssignment(T& variable, std::type_identity_t<T> value)
      : variable_(variable), old_(std::exchange(variable, std::move(value))) {}
  ~ScopedAssignment() { variable_ = std::move(old_); }
  ScopedAssignment(const ScopedAssignment&) = delete;
  ScopedAssignment& operator=(const ScopedAssignment&) = delete;

 private:
  T& variable_;
  T old_;
};

}  // namespace shadergen::tool
