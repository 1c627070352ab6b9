# conv2d for any Vulkan 1.1 device. conv2d_tensor.yaml has the kernels for tensor cores.

.tune: &tune
  name: conv2d
  # IN_C and OUT_C are the channels of one group.
  problem: {DTYPE: float, BATCH: 1, GROUPS: 1, IN_C: 64, OUT_C: 64, IN_H: 56, IN_W: 56,
            KERNEL_H: 3, KERNEL_W: 3, STRIDE_H: 1, STRIDE_W: 1, PAD_H: 1, PAD_W: 1,
            DILATION_H: 1, DILATION_W: 1, CIRCULAR: false}
  fold: true
  inputs:
    x: [BATCH, GROUPS * IN_C, IN_H, IN_W]
    weights: [GROUPS * OUT_C, IN_C, KERNEL_H, KERNEL_W]
    bias: GROUPS * OUT_C
  outputs:
    y: [BATCH, GROUPS * OUT_C, OUT_H, OUT_W]

.sizes: &sizes
  OUT_H: (IN_H + 2 * PAD_H - (KERNEL_H - 1) * DILATION_H - 1) // STRIDE_H + 1
  OUT_W: (IN_W + 2 * PAD_W - (KERNEL_W - 1) * DILATION_W - 1) // STRIDE_W + 1

.cases: &cases
  LOW: -1
  SCALE: 1
  SPECIAL: false
  shape:
    - {BATCH: 2, IN_C: 9, OUT_C: 19, IN_H: 7, IN_W: 9}
    - {GROUPS: 2, IN_C: 13, OUT_C: 5, IN_H: 9, IN_W: 12, KERNEL_H: 2, STRIDE_H: 2, PAD_H: 3,
       DILATION_W: 2, PAD_W: 2, CIRCULAR: true}
    - {BATCH: 3, IN_C: 3, OUT_C: 9, IN_H: 11, IN_W: 10, KERNEL_H: 5, KERNEL_W: 4, STRIDE_H: 2,
       STRIDE_W: 3, DILATION_H: 2}
    - {BATCH: 2, IN_C: 21, OUT_C: 35, IN_H: 5, IN_W: 6, KERNEL_H: 1, KERNEL_W: 1, PAD_H: 0, PAD_W: 0}
    - {GROUPS: 6, IN_C: 1, OUT_C: 1, IN_H: 9, IN_W: 11}
    # Terms of one sign show up a sum that is rounded one way.
    - {IN_C: 512, OUT_C: 4, IN_H: 3, IN_W: 4, LOW: 0}
    - {DTYPE: float, IN_C: 24, OUT_C: 10, IN_H: 6, IN_W: 8, SCALE: 1e-20}
    - {DTYPE: float, IN_C: 24, OUT_C: 10, IN_H: 6, IN_W: 8, SCALE: 1e20}
    - {IN_C: 9, OUT_C: 5, IN_H: 7, IN_W: 9, KERNEL_H: 1, KERNEL_W: 2, PAD_H: 0, PAD_W: 0,
       SPECIAL: true}

.test: &test
  cases: *cases
  inputs:
    x:
      shape: [BATCH, GROUPS * IN_C, IN_H, IN_W]
      range: [LOW * SCALE, SCALE]
      axes: [n, c, i, j]
      values: >-
        [inf, nan, -inf][c % 3] if SPECIAL and (i * IN_W + j) % 29 == c else x[n, c, i, j]
    weights: {shape: [GROUPS * OUT_C, IN_C, KERNEL_H, KERNEL_W], range: [LOW, 1]}
    bias: {shape: GROUPS * OUT_C, range: [-SCALE, SCALE]}
  let:
    "padded[n, c, i, j]": >-
      x[n, c, i % IN_H, j % IN_W] if CIRCULAR or 0 <= i < IN_H and 0 <= j < IN_W else 0
  expect:
    "y[n, o, r, c]": >-
      bias[o] + sum(weights[o, k, i, j] * padded[n, o // OUT_C * IN_C + k,
      r * STRIDE_H + i * DILATION_H - PAD_H, c * STRIDE_W + j * DILATION_W - PAD_W]
      for k in range(IN_C) for i in range(KERNEL_H) for j in range(KERNEL_W))
  # The sums are kept in f32, so only the result is rounded to f16.
  tolerance: {type: f32, rtol: '1e-3 if DTYPE == "half" else 1e-5'}

conv2d_direct:
  source: ../templates/conv2d/direct.wgsl
  dialect: jinja2
  params: {ROWS: 4}
  forall:
    DTYPE: [float, half]
  tune:
    <<: *tune
    try: {THREADS: [128, 64, 256]}
    derive: *sizes
    threads: BATCH * GROUPS * OUT_C * ceil_div(OUT_H, ROWS) * OUT_W
  test: *test

conv2d_tiled:
  source: ../templates/conv2d/tiled.glsl
  optimize: 1  # without the passes, NVIDIA's driver makes it up to 18 times slower
  forall:
    DTYPE: [float, half]
  tune:
    <<: *tune
    try:
      VECS_M: '[1] if DEVICE_IS_CPU else [1, 2, 4]'
      PIXELS_N: '[1, 2] if DEVICE_IS_CPU else [1, 2, 4, 7, 8]'
      THREADS_M: [1, 2, 4, 8, 16]
      THREADS_N: [8, 16, 32, 64, 128]
      THREADS_K: [1, 2, 4, 8, 16]
      DEPTH: '[1] if DEVICE_IS_CPU else [1, 2, 3, 4, 8, 9]'
    derive:
      <<: *sizes
      THREADS: THREADS_M * THREADS_N * THREADS_K
      OUT_VECS: ceil_div(OUT_C, 4)
      PREPARED: GROUPS * ceil_div(IN_C, 4) * KERNEL_H * KERNEL_W * OUT_VECS * 16
    where: 64 <= THREADS <= 512 and THREADS_M * VECS_M < 2 * OUT_VECS
    groups: >-
      GROUPS * ceil_div(OUT_VECS, THREADS_M * VECS_M)
      * ceil_div(BATCH * OUT_H * OUT_W, THREADS_N * PIXELS_N)
    scratch: {prepared: PREPARED}
    prepare: {op: conv2d_tiled_weights, set: {THREADS: 128}, threads: PREPARED, fold: true}
  test:
    - *test
    - <<: *test
      cases:
        <<: *cases
        shape: {BATCH: 2, IN_C: 22, OUT_C: 21, IN_H: 6, IN_W: 7}
        tile:
          - {THREADS_M: 2, THREADS_N: 8, THREADS_K: 4, PIXELS_N: 2}
          - {THREADS_M: 1, THREADS_N: 32, THREADS_K: 2, VECS_M: 2, DEPTH: 2}
          - {THREADS_M: 4, THREADS_N: 16, THREADS_K: 1}

conv2d_tiled_weights:
  source: ../templates/conv2d/tiled_weights.glsl
  forall:
    DTYPE: [float, half]
