#version 450
// y (M x N) is x (M x K) times the transpose of w (N x K), in f16 with f32 sums. Without LOADS, the
// first tiles are multiplied over and over, which shows the rate of the tensor cores alone.
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
$if SCOPE == "Workgroup":
  #extension GL_NV_cooperative_matrix2 : require

layout(constant_id = 0) const uint THREADS = 128;
layout(local_size_x_id = 0) in;
$for ID, CONSTANT in enumerate(["M", "N", "K", "TILE_M", "TILE_N", "TILE_K", "UNROLL"]):
  layout(constant_id = ${ID + 1}) const uint ${CONSTANT} = 64;

layout(binding = 0) readonly buffer Input { float16_t x[]; };
layout(binding = 1) readonly buffer Weights { float16_t w[]; };
layout(binding = 2) writeonly buffer Output { float16_t y[]; };

#define Matrix(type, rows, columns, use) coopmat<type, gl_Scope${SCOPE}, rows, columns, gl_MatrixUse##use>

void main() {
  const uint top = gl_WorkGroupID.x / (N / TILE_N) * TILE_M;
  const uint left = gl_WorkGroupID.x % (N / TILE_N) * TILE_N;
  $if SCOPE == "Subgroup":
    const uint DOWN = TILE_M / (THREADS / 32) / 16;
    const uint ACROSS = TILE_N / 16;
    const uint row = top + gl_SubgroupID * DOWN * 16;
    Matrix(float16_t, 16, 16, A) a[DOWN];
    Matrix(float16_t, 16, 16, B) b[ACROSS];
    Matrix(float, 16, 16, Accumulator) sums[DOWN * ACROSS];
    [[unroll]] for (uint i = 0; i < DOWN * ACROSS; ++i) {
      coopMatLoad(a[i / ACROSS], x, (row + i / ACROSS * 16) * K, K, gl_CooperativeMatrixLayoutRowMajor);
      coopMatLoad(b[i % ACROSS], w, (left + i % ACROSS * 16) * K, K, gl_CooperativeMatrixLayoutColumnMajor);
      sums[i] = Matrix(float, 16, 16, Accumulator)(0.0);
    }
    [[dont_unroll]] for (uint k = 0; k < K; k += TILE_K) {
      [[unroll]] for (uint step = 0; step < TILE_K / 16 * DOWN * ACROSS; ++step) {
        const uint i = step % (DOWN * ACROSS);
        sums[i] = coopMatMulAdd(a[i / ACROSS], b[i % ACROSS], sums[i]);
      }
    }
    [[unroll]] for (uint i = 0; i < DOWN * ACROSS; ++i) {
      coopMatStore(Matrix(float16_t, 16, 16, Accumulator)(sums[i]), y,
                   (row + i / ACROSS * 16) * N + left + i % ACROSS * 16, N,
                   gl_CooperativeMatrixLayoutRowMajor);
    }
  $else:
    const tensorLayoutNV<2> of_x = setTensorLayoutDimensionNV(createTensorLayoutNV(2), M, K);
    const tensorLayoutNV<2> of_w = setTensorLayoutDimensionNV(createTensorLayoutNV(2), N, K);
    const tensorLayoutNV<2> of_y = setTensorLayoutDimensionNV(createTensorLayoutNV(2), M, N);
    const tensorViewNV<2, false, 1, 0> transposed = createTensorViewNV(2, false, 1, 0);
    Matrix(float16_t, TILE_M, TILE_K, A) a;
    Matrix(float16_t, TILE_K, TILE_N, B) b;
    Matrix(float, TILE_M, TILE_N, Accumulator) sums = Matrix(float, TILE_M, TILE_N, Accumulator)(0.0);
    #define LOAD_TILES(k) \
      coopMatLoadTensorNV(a, x, 0, sliceTensorLayoutNV(of_x, top, TILE_M, k, TILE_K)); \
      coopMatLoadTensorNV(b, w, 0, sliceTensorLayoutNV(of_w, left, TILE_N, k, TILE_K), transposed)
    $if not LOADS:
      LOAD_TILES(0);
    [[dont_unroll]] for (uint k = 0; k < K; k += UNROLL * TILE_K) {
      [[unroll]] for (uint step = 0; step < UNROLL; ++step) {
        $if LOADS:
          LOAD_TILES(k + step * TILE_K);
        sums = coopMatMulAdd(a, b, sums);
      }
    }
    coopMatStoreTensorNV(Matrix(float16_t, TILE_M, TILE_N, Accumulator)(sums), y, 0,
                         sliceTensorLayoutNV(of_y, top, TILE_M, left, TILE_N));
}
