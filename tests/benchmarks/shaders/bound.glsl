#version 450
// Does a part of what any convolution must, as fast as the device can: it reads and writes so many
// 16-byte words once, and makes so many products of 16x16 matrices that stay in registers.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require

layout(local_size_x = 256) in;
$for ID, CONSTANT in enumerate(["WORKGROUPS", "X_WORDS", "W_WORDS", "Y_WORDS", "ROUNDS"]):
  layout(constant_id = ${ID}) const uint ${CONSTANT} = 1;
const uint THREADS = WORKGROUPS * 256;
// Products that each subgroup makes in a round.
const uint SUMS = 4;

layout(buffer_reference, buffer_reference_align = 16) restrict buffer Words { uvec4 at[]; };
layout(push_constant) uniform Addresses { Words x, w, y; };

#define Matrix(type, use) coopmat<type, gl_ScopeSubgroup, 16, 16, gl_MatrixUse##use>
#define FOR_OWN(i, count) \
  [[unroll]] for (uint turn = 0, i = gl_GlobalInvocationID.x; turn * THREADS < count; ++turn, i += THREADS) \
    if (i < count)

void main() {
  uvec4 pixels = uvec4(0), weights = uvec4(0);
  FOR_OWN(i, X_WORDS) pixels ^= x.at[i];
  FOR_OWN(i, W_WORDS) weights ^= w.at[i];
  uvec4 result = pixels ^ weights;

  if (ROUNDS > 0) {
    Matrix(float16_t, A) a;
    Matrix(float16_t, B) b;
    Matrix(float, Accumulator) sums[SUMS];
    [[unroll]] for (uint e = 0; e < 8; ++e) {
      a[e] = unpackFloat2x16(weights[e / 2])[e % 2];
      b[e] = unpackFloat2x16(pixels[e / 2])[e % 2];
    }
    [[unroll]] for (uint i = 0; i < SUMS; ++i) sums[i] = Matrix(float, Accumulator)(float(i));
    for (uint round = 0; round < ROUNDS; ++round) {
      [[unroll]] for (uint i = 0; i < SUMS; ++i) sums[i] = coopMatMulAdd(a, b, sums[i]);
    }
    [[unroll]] for (uint i = 0; i < SUMS * 8; ++i) result[i / 8] ^= floatBitsToUint(sums[i / 8][i % 8]);
  }
  FOR_OWN(i, Y_WORDS) y.at[i] = result;
  // The other threads' work must not look unused.
  if (gl_GlobalInvocationID.x >= Y_WORDS && result == uvec4(1, 2, 3, 4)) y.at[0] = result;
}
