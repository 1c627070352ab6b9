// The op "conv2d_tiled". Written by shadergen; edits will be lost.
#pragma once

#include "../bundled.base.hpp"

namespace shadergen::bundled::conv2d_tiled {

enum class Dtype { float_, half };

struct Choice {
  Dtype dtype = Dtype::float_;
  bool adds = false;

  friend constexpr bool operator==(const Choice&, const Choice&) = default;
};

inline constexpr shadergen::Listed<Choice> kVariants[] = {
    {"conv2d_tiled_float", {Dtype::float_, false}, 0},
    {"conv2d_tiled_float_residual", {Dtype::float_, true}, 0},
    {"conv2d_tiled_half", {Dtype::half, false}, 0},
    {"conv2d_tiled_half_residual", {Dtype::half, true}, 0},
};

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
  shadergen::Constant<std::uint32_t> VECS_M{};
  shadergen::Constant<std::uint32_t> PIXELS_N{};
  shadergen::Constant<std::uint32_t> THREADS_M{};
  shadergen::Constant<std::uint32_t> THREADS_N{};
  shadergen::Constant<std::uint32_t> THREADS_K{};
  shadergen::Constant<std::uint32_t> DEPTH{};
  shadergen::Constant<std::uint32_t> ACTIVATION{};
  shadergen::Constant<float> CLAMP_LOW{};
  shadergen::Constant<float> CLAMP_HIGH{};
};
static_assert(sizeof(Spec) == 27 * sizeof(shadergen::ConstantValue));

struct Arguments {
  shadergen::Storage<> x{};
  shadergen::Storage<shadergen::Vec<float, 4>> prepared{};
  shadergen::Storage<> bias{};
  shadergen::Storage<> y{};
  shadergen::Storage<> residual{};
  Spec spec{};

  static constexpr std::size_t kIndex = 0;
  void pass(const auto& take) const {
    take({x, prepared, bias, y, residual}, {}, shadergen::bytes_of(spec));
  }
};

inline const shadergen::OpInfo& info() { return from_bundled::library().ops[1]; }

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

}  // namespace shadergen::bundled::conv2d_tiled
