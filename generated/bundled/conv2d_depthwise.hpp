// The op "conv2d_depthwise". Written by shadergen; edits will be lost.
#pragma once

#include "../bundled.base.hpp"

namespace shadergen::bundled::conv2d_depthwise {

enum class Dtype { float_, half };

struct Choice {
  Dtype dtype = Dtype::float_;
  int width = 1;
  bool chained = false;

  friend constexpr bool operator==(const Choice&, const Choice&) = default;
};

inline constexpr shadergen::Listed<Choice> kVariants[] = {
    {"conv2d_depthwise_float_x1", {Dtype::float_, 1, false}, 0},
    {"conv2d_depthwise_float_x1_chained", {Dtype::float_, 1, true}, 0},
    {"conv2d_depthwise_float_x2", {Dtype::float_, 2, false}, 0},
    {"conv2d_depthwise_float_x2_chained", {Dtype::float_, 2, true}, 0},
    {"conv2d_depthwise_float_x4", {Dtype::float_, 4, false}, 0},
    {"conv2d_depthwise_float_x4_chained", {Dtype::float_, 4, true}, 0},
    {"conv2d_depthwise_half_x1", {Dtype::half, 1, false}, 0},
    {"conv2d_depthwise_half_x1_chained", {Dtype::half, 1, true}, 0},
    {"conv2d_depthwise_half_x2", {Dtype::half, 2, false}, 0},
    {"conv2d_depthwise_half_x2_chained", {Dtype::half, 2, true}, 0},
    {"conv2d_depthwise_half_x4", {Dtype::half, 4, false}, 0},
    {"conv2d_depthwise_half_x4_chained", {Dtype::half, 4, true}, 0},
};

struct Push {
  std::uint64_t x{};
  std::uint64_t prepared{};
  std::uint64_t bias{};
  std::uint64_t residual{};
  std::uint64_t y{};
  std::uint64_t chain_counter{};
  std::uint32_t chain_count{};
  std::byte padding_52[4]{};
};
static_assert(offsetof(Push, x) == 0);
static_assert(offsetof(Push, prepared) == 8);
static_assert(offsetof(Push, bias) == 16);
static_assert(offsetof(Push, residual) == 24);
static_assert(offsetof(Push, y) == 32);
static_assert(offsetof(Push, chain_counter) == 40);
static_assert(offsetof(Push, chain_count) == 48);
static_assert(sizeof(Push) == 56);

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
  shadergen::Constant<std::uint32_t> BATCH{};
  shadergen::Constant<std::uint32_t> GROUPS{};
  shadergen::Constant<std::uint32_t> IN_C{};
  shadergen::Constant<std::uint32_t> OUT_C{};
  shadergen::Constant<bool> CIRCULAR{};
  shadergen::Constant<bool> CHANNELS_LAST{};
  shadergen::Constant<bool> RESIDUAL{};
  shadergen::Constant<std::uint32_t> ROWS{};
  shadergen::Constant<std::uint32_t> COLUMNS{};
  shadergen::Constant<std::uint32_t> SLAB{};
  shadergen::Constant<std::uint32_t> ACTIVATION{};
  shadergen::Constant<float> CLAMP_LOW{};
  shadergen::Constant<float> CLAMP_HIGH{};
  shadergen::Constant<std::uint32_t> SLOT_BYTES{};
};
static_assert(sizeof(Spec) == 25 * sizeof(shadergen::ConstantValue));

struct Arguments {
  shadergen::Storage<> x{};
  shadergen::Storage<> prepared{};
  shadergen::Storage<> bias{};
  shadergen::Storage<> y{};
  shadergen::Storage<> residual{};
  Push push{};
  Spec spec{};

  static constexpr std::size_t kIndex = 0;
  void pass(const auto& take) const {
    take({x, prepared, bias, y, residual}, shadergen::bytes_of(push), shadergen::bytes_of(spec));
  }
};

inline const shadergen::OpInfo& info() { return from_bundled::library().ops[2]; }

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

}  // namespace shadergen::bundled::conv2d_depthwise
