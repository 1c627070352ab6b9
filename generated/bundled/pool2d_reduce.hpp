// The op "pool2d_reduce". Written by shadergen; edits will be lost.
#pragma once

#include "../bundled.base.hpp"

namespace shadergen::bundled::pool2d_reduce {

enum class Dtype { float_, half };

struct Choice {
  Dtype dtype = Dtype::float_;
  bool chained = false;

  friend constexpr bool operator==(const Choice&, const Choice&) = default;
};

inline constexpr shadergen::Listed<Choice> kVariants[] = {
    {"pool2d_reduce_float", {Dtype::float_, false}, 0},
    {"pool2d_reduce_float_chained", {Dtype::float_, true}, 0},
    {"pool2d_reduce_half", {Dtype::half, false}, 0},
    {"pool2d_reduce_half_chained", {Dtype::half, true}, 0},
};

struct Push {
  std::uint64_t x{};
  std::uint64_t y{};
  std::uint64_t chain_counter{};
  std::uint32_t chain_count{};
  std::byte padding_28[4]{};
};
static_assert(offsetof(Push, x) == 0);
static_assert(offsetof(Push, y) == 8);
static_assert(offsetof(Push, chain_counter) == 16);
static_assert(offsetof(Push, chain_count) == 24);
static_assert(sizeof(Push) == 32);

struct Spec {
  shadergen::Constant<std::uint32_t> THREADS{};
  shadergen::Constant<std::uint32_t> IN_H{};
  shadergen::Constant<std::uint32_t> IN_W{};
  shadergen::Constant<std::uint32_t> KERNEL_H{};
  shadergen::Constant<std::uint32_t> KERNEL_W{};
  shadergen::Constant<std::uint32_t> STRIDE_H{};
  shadergen::Constant<std::uint32_t> STRIDE_W{};
  shadergen::Constant<std::uint32_t> PAD_H{};
  shadergen::Constant<std::uint32_t> PAD_W{};
  shadergen::Constant<std::uint32_t> DILATION_H{};
  shadergen::Constant<std::uint32_t> DILATION_W{};
  shadergen::Constant<std::uint32_t> PLANES{};
  shadergen::Constant<bool> AVERAGE{};
  shadergen::Constant<bool> COUNT_PAD{};
  shadergen::Constant<std::uint32_t> CHANNELS{};
  shadergen::Constant<std::uint32_t> LANES{};
  shadergen::Constant<std::uint32_t> SLOT_BYTES{};
};
static_assert(sizeof(Spec) == 17 * sizeof(shadergen::ConstantValue));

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

inline const shadergen::OpInfo& info() { return from_bundled::library().ops[5]; }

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

}  // namespace shadergen::bundled::pool2d_reduce
