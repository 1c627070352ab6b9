// The op "pad_buffer". Written by shadergen; edits will be lost.
#pragma once

#include "../bundled.base.hpp"

namespace shadergen::bundled::pad_buffer {

enum class Dtype { float_, half };

struct Choice {
  Dtype dtype = Dtype::float_;

  friend constexpr bool operator==(const Choice&, const Choice&) = default;
};

inline constexpr shadergen::Listed<Choice> kVariants[] = {
    {"pad_buffer_float", {Dtype::float_}, 0},
    {"pad_buffer_half", {Dtype::half}, 0},
};

struct Push {
  float value{};
};
static_assert(offsetof(Push, value) == 0);
static_assert(sizeof(Push) == 4);

struct Spec {
  shadergen::Constant<std::uint32_t> THREADS{};
  shadergen::Constant<std::uint32_t> BATCH{};
  shadergen::Constant<std::uint32_t> IN_C{};
  shadergen::Constant<std::uint32_t> IN_H{};
  shadergen::Constant<std::uint32_t> IN_W{};
  shadergen::Constant<std::uint32_t> FRONT{};
  shadergen::Constant<std::uint32_t> BACK{};
  shadergen::Constant<std::uint32_t> TOP{};
  shadergen::Constant<std::uint32_t> BOTTOM{};
  shadergen::Constant<std::uint32_t> LEFT{};
  shadergen::Constant<std::uint32_t> RIGHT{};
  shadergen::Constant<std::uint32_t> ITEMS{};
};
static_assert(sizeof(Spec) == 12 * sizeof(shadergen::ConstantValue));

struct Arguments {
  shadergen::Storage<> x{};
  shadergen::Storage<> y{};
  Push push{};
  Spec spec{};

  static constexpr std::size_t kIndex = 0;
  void pass(const auto& take) const {
    take({x, y}, shadergen::bytes_of(push), shadergen::bytes_of(spec));
  }
};

inline const shadergen::OpInfo& info() { return from_bundled::library().ops[6]; }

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

}  // namespace shadergen::bundled::pad_buffer
