// The size of a dispatch, in threads or in workgroups.
#pragma once

#include <concepts>
#include <cstdint>

namespace shadergen {

namespace detail {
// Takes any integers, so that callers need no casts. A negative one becomes too large to dispatch.
struct Count3 {
  std::uint64_t x, y, z;

  template <std::integral X, std::integral Y = int, std::integral Z = int>
  constexpr explicit Count3(X along_x, Y along_y = 1, Z along_z = 1)
      : x(static_cast<std::uint64_t>(along_x)),
        y(static_cast<std::uint64_t>(along_y)),
        z(static_cast<std::uint64_t>(along_z)) {}
};
}  // namespace detail

// Invocations, rounded up to whole workgroups: the kernel checks its own bounds.
struct Threads : detail::Count3 {
  using Count3::Count3;
};

struct Groups : detail::Count3 {
  using Count3::Count3;
};

}  // namespace shadergen
