// The op "pack". Written by shadergen; edits will be lost.
#pragma once

#include "../bundled.base.hpp"

namespace shadergen::bundled::pack {

enum class Dtype { float_, half };

struct Choice {
  Dtype dtype = Dtype::float_;
  bool transposed = false;

  friend constexpr bool operator==(const Choice&, const Choice&) = default;
};

inline constexpr shadergen::Listed<Choice> kVariants[] = {
    {"pack_float", {Dtype::float_, false}, 0},
    {"pack_float_transposed", {Dtype::float_, true}, 0},
    {"pack_half", {Dtype::half, false}, 0},
    {"pack_half_transposed", {Dtype::half, true}, 0},
};

struct Spec {
  shadergen::Constant<std::uint32_t> THREADS_X{};
  shadergen::Constant<std::uint32_t> THREADS_Y{};
  shadergen::Constant<std::uint32_t> BATCH{};
  shadergen::Constant<std::uint32_t> SLICES{};
  shadergen::Constant<std::uint32_t> PLANE{};
  shadergen::Constant<bool> TALL{};
  shadergen::Constant<std::uint32_t> ITEMS{};
};
static_assert(sizeof(Spec) == 7 * sizeof(shadergen::ConstantValue));

struct Arguments {
  shadergen::Storage<> x{};
  shadergen::Texture y{};
  Spec spec{};

  static constexpr std::size_t kIndex = 0;
  void pass(const auto& take) const {
    take({x, y}, {}, shadergen::bytes_of(spec));
  }
};

inline const shadergen::OpInfo& info() { return from_bundled::library().ops[8]; }

// A variant that was not generated does not compile.
template <Choice choice = Choice{}>
auto get() {
  return shadergen::detail::get<kVariants, choice, Arguments>(info());
}

// These two choose at run time. A miss throws an Error that lists the variants.
template <typename A = Arguments>
shadergen::TypedKernel<A> find(const Choice& choice) {
  return shadergen::detail::find<A>(info(), kVariants, choice);
}

template <typename A = Arguments>
shadergen::TypedKernel<A> named(std::string_view name) {
  return shadergen::detail::named<A>(info(), kVariants, name);
}

}  // namespace shadergen::bundled::pack
