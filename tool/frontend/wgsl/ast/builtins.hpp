#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "frontend/wgsl/ast/program.hpp"
#include "spirv/grammar.hpp"

namespace shadergen::tool::wgsl {

// What a builtin function does. Those that differ only in their instruction share one.
// clang-format off
enum class Fn : uint8_t {
  // These can be const-expressions.
  abs, acos, acosh, all, any, asin, asinh, atan, atan2, atanh, bitcast, ceil, clamp, cos, cosh,
  count_leading_zeros, count_one_bits, count_trailing_zeros, cross, degrees, determinant, distance,
  dot, dot_packed, exp, exp2, extract_bits, face_forward, first_leading_bit, first_trailing_bit,
  floor, fma, fract, frexp, insert_bits, inverse_sqrt, ldexp, length, log, log2, max, min, mix,
  modf, normalize, pack_bytes, pack_bytes_clamped, pack_half, pack_snorm, pack_unorm, pow,
  quantize, radians, reflect, refract, reverse_bits, round, saturate, select, sign, sin, sinh,
  smoothstep, sqrt, step, tan, tanh, transpose, trunc, unpack_bytes, unpack_half, unpack_snorm,
  unpack_unorm,
  // These cannot.
  array_length, buffer_length, buffer_view,
  atomic_load, atomic_store, atomic_update, atomic_compare, barrier, uniform_load,
  subgroup_reduce, subgroup_agree, subgroup_inclusive, subgroup_exclusive, subgroup_exchange,
  quad_swap, texture_size, texture_layers, texture_query, texture_load, texture_store,
  texture_sample, texture_sample_clamped, texture_sample_implicit, derivative,
};
// clang-format on

constexpr bool is_const(Fn fn) { return fn < Fn::array_length; }
constexpr bool is_atomic(Fn fn) { return fn >= Fn::atomic_load && fn <= Fn::atomic_compare; }
constexpr bool is_barrier(Fn fn) { return fn == Fn::barrier || fn == Fn::uniform_load; }
constexpr bool is_subgroup(Fn fn) { return fn >= Fn::subgroup_reduce && fn <= Fn::quad_swap; }
constexpr bool is_texture(Fn fn) {
  return fn >= Fn::texture_size && fn <= Fn::texture_sample_implicit;
}
// Whether it compares neighbouring fragments.
constexpr bool is_derivative(Fn fn) { return fn >= Fn::texture_sample_implicit; }

// What a parameter or result is, in terms of an overload's scalar S and width N.
enum class TypePattern : uint8_t {
  none,
  fixed,          // one given type
  scalar,         // S
  any,            // S or vecN<S>
  vector,         // vecN<S>, or the given width
  matrix,         // of S; as a result, the transpose
  square,         // matNxN<S>
  condition,      // bool or vecN<bool>, shaped like `any`
  exponent,       // i32, or abstract, shaped like `any`
  atomic,         // pointer to atomic<S>
  runtime_array,  // pointer to one
  buffer,         // pointer to one
  bytes,          // i32 or u32, not negative if constant
  workgroup,      // pointer into that address space; as a result, what it points to
  frexp,
  modf,
  exchange,
  lane,        // i32 or u32, below 128 if constant
  const_lane,  // the same, but always constant
  quad_lane,   // constant, below 4
  delta,       // u32, below 128 if constant, uniform
  texture,
  sampler,
  comparison,  // sampler_comparison
  coord,       // f32, one for each of the texture's coordinates
  gradient,    // the same
  texel,       // the same in i32 or u32
  layer,       // i32 or u32; absent unless the texture is arrayed
  level,       // i32 or u32
  sample,      // i32 or u32
  component,   // i32 or u32, constant, below 4
  lod,         // f32
  bias,        // f32
  reference,   // f32, the depth to compare with
  offset,      // i32 for each coordinate, constant; optional, and only in 2D and 3D
  size,        // u32 for each of the texture's dimensions
  colour,      // f32 from a depth texture, else vec4<S>
};

struct Parameter {
  TypePattern role = TypePattern::none;
  Scalar scalar = Scalar::boolean;  // TypePattern::fixed
  uint8_t width = 0;                // TypePattern::fixed, TypePattern::vector
};

struct Signature {
  std::array<Parameter, 8> parameters{};
  uint8_t count = 0;
  Parameter result;
};

// The SPIR-V instruction of a builtin, by the kind of its scalar.
struct BuiltinOpcodes {
  uint16_t real = 0;
  uint16_t sint = 0;
  uint16_t uint = 0;
  bool extended = false;  // of GLSL.std.450
  uint16_t operand = 0;   // a barrier's memory, a quad swap's direction

  constexpr uint32_t of(Scalar s) const {
    return s == Scalar::i32 ? sint : s == Scalar::u32 ? uint : real;
  }
};

struct Overload {
  std::string_view name;
  Fn fn;
  Signature signature;
  uint32_t scalars = 0;  // a bit for each Scalar that S may be
  BuiltinOpcodes instruction;
  uint32_t textures = 0;  // a bit for each of kTextureKinds that it takes
};

// Those of one name are adjacent.
std::span<const Overload> overloads();
inline const Overload& overload_of(const Expr& call) { return overloads()[call.selector]; }

// The overload's signature without the parameters that this call leaves out.
Signature signature_for(const Overload& overload, const Program& program, const Expr& call);

struct Match {
  Signature signature;
  std::array<const Type*, 8> parameters{};
  const Type* result = nullptr;  // null if the overload does not fit the call
};

// `call` has the types of its arguments and its phase.
Match match(const Overload& overload, Program& program, const Expr& call);

// A value that `@builtin` can name.
struct BuiltinValue {
  enum class Uniform : uint8_t { never, in_subgroup, always };

  std::string_view name;
  uint8_t uses;  // of use()
  Scalar scalar;
  uint8_t width;  // 0 for an array
  spirv::BuiltIn spirv;
  Uniform uniform = Uniform::never;
  bool Extensions::* extension = nullptr;

  static constexpr uint8_t use(Stage stage, bool output) {
    return static_cast<uint8_t>(1U << (static_cast<uint32_t>(stage) * 2 + (output ? 1 : 0)));
  }
};

std::span<const BuiltinValue> builtin_values();
// `name` must be that of one.
const BuiltinValue& builtin_value(std::string_view name);

}  // namespace shadergen::tool::wgsl
