#pragma once

#include <type_traits>
#include <utility>

namespace shadergen::tool::wgsl {

// Sets a variable for as long as it lives.
template <typename T>
class Scoped {
 public:
  Scoped(T& variable, std::type_identity_t<T> value)
      : variable_(variable), old_(std::exchange(variable, value)) {}
  ~Scoped() { variable_ = old_; }
  Scoped(const Scoped&) = delete;
  Scoped& operator=(const Scoped&) = delete;

 private:
  T& variable_;
  T old_;
};

}  // namespace shadergen::tool::wgsl
