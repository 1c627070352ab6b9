# conv2d for any Vulkan 1.1 device. conv2d_tensor.yaml has the kernels for tensor cores.

.element: &element 'f16 if DTYPE == "half" else f32'

.tune: &tune
  name: conv2d
  # IN_C and OUT_C are the channels of one group.
  problem: {DTYPE: float, BATCH: 1, GROUPS: 1, IN_C: 64, OUT_C: 64, IN_H: 56, IN_W: 56,
            KERNEL_H: 3, KERNEL_W: 3, STRIDE_H: 1, STRIDE_W: 1, PAD_H: 1, PAD_W: 1,
            DILATION_H: 1, DILATION_W: 1, CIRCULAR: false, CHANNELS_LAST: false, RESIDUAL: false,
            FINITE_INPUT: false}
  fold: true
  flops: 2 * BATCH * GROUPS * OUT_C * OUT_H * OUT_W * IN_C * KERNEL_H * KERNEL_W
  inputs:
    x: {shape: [BATCH, GROUPS * IN_C, IN_H, IN_W], type: *element}
    weights: [GROUPS * OUT_C, IN_C, KERNEL_H, KERNEL_W]
    bias: {shape: GROUPS * OUT_C, type: *element}
    residual: {shape: "[BATCH, GROUPS * OUT_C, OUT_H, OUT_W] if RESIDUAL else 1", type: *element,
               where: ADDS}
  outputs:
    y: {shape: [BATCH, GROUPS * OUT_C, OUT_H, OUT_W], type: *element}

.sizes: &sizes {OUT_H: computed("OUT_H"), OUT_W: computed("OUT_W")}

.defaults: &defaults {LOW: -1, SCALE: 1, SPECIAL: false, ACTIVATION: 0, ADDS: false}

# The cases with an activation have a wide SCALE, which reaches all of its pieces.
.cases: &cases
  <<: *defaults
  shape:
    - {BATCH: 2, IN_C: 9, OUT_C: 19, IN_H: 7, IN_W: 9}
    - {GROUPS: 2, IN_C: 13, OUT_C: 5, IN_H: 9, IN_W: 12, KERNEL_H: 2, STRIDE_H: 2, PAD_H: 3,
       DILATION_W: 2, PAD_W: 2, CIRCULAR: true, ACTIVATION: 1}
    - {BATCH: 3, IN_C: 3, OUT_C: 9, IN_H: 11, IN_W: 10, KERNEL_H: 5, KERNEL_W: 4, STRIDE_H: 2,
       STRIDE_W: 3, DILATION_H: 2, ACTIVATION: 2, SCALE: 3}
    - {BATCH: 2, IN_C: 21, OUT_C: 35, IN_H: 5, IN_W: 6, KERNEL_H: 1, KERNEL_W: 1, PAD_H: 0, PAD_W: 0,
       RESIDUAL: true, ADDS: true, ACTIVATION: 3, SCALE: 3}
    - {GROUPS: 6, IN_C: 1, OUT_C: 1, IN_H: 9, IN_W: 11, ACTIVATION: 4, SCALE: 3}
    - {BATCH: 2, GROUPS: 2, IN_C: 5, OUT_C: 7, IN_H: 6, IN_W: 5, STRIDE_W: 2, CHANNELS_LAST: true,
       RESIDUAL: true, ADDS: true, ACTIVATION: 5}
    # Terms of one sign show up a sum that is rounded one way.
    - {IN_C: 512, OUT_C: 4, IN_H: 3, IN_W: 4, LOW: 0}
    - {DTYPE: float, IN_C: 24, OUT_C: 10, IN_H: 6, IN_W: 8, SCALE: 1e-20}
    - {DTYPE: float, IN_C: 24, OUT_C: 10, IN_H: 6, IN_W: 8, SCALE: 1e20}
    - {IN_C: 9, OUT_C: 5, IN_H: 7, IN_W: 9, KERNEL_H: 1, KERNEL_W: 2, PAD_H: 0, PAD_W: 0,
       SPECIAL: true}

.laid_out: &laid_out
  type: *element
  axes: [n, c, i, j]
  layout: "[n, i, j, c] if CHANNELS_LAST else [n, c, i, j]"

.output: &output {<<: *laid_out, shape: [BATCH, GROUPS * OUT_C, OUT_H, OUT_W]}

.test: &test
  cases: *cases
  inputs: &inputs
    x:
      <<: *laid_out
      shape: [BATCH, GROUPS * IN_C, IN_H, IN_W]
      range: [LOW * SCALE, SCALE]
      values: >-
        [inf, nan, -inf][c % 3] if SPECIAL and (i * IN_W + j) % 29 == c else x[n, c, i, j]
    weights: {shape: [GROUPS * OUT_C, IN_C, KERNEL_H, KERNEL_W], range: [LOW, 1]}
    bias: {shape: GROUPS * OUT_C, type: *element, range: [-SCALE, SCALE]}
    residual: {<<: *output, where: ADDS}
  outputs: {y: *output}
  let:
    "padded[n, c, i, j]": >-
      x[n, c, i % IN_H, j % IN_W] if CIRCULAR or 0 <= i < IN_H and 0 <= j < IN_W else 0
    "total[n, o, r, c]": >-
      bias[o] + (residual[n, o, r, c] if RESIDUAL else 0)
      + sum(weights[o, k, i, j] * padded[n, o // OUT_C * IN_C + k,
      r * STRIDE_H + i * DILATION_H - PAD_H, c * STRIDE_W + j * DILATION_W - PAD_W]
      for k in range(IN_C) for i in range(KERNEL_H) for j in range(KERNEL_W))
    "activated[v]": >-
      v if ACTIVATION == 0 else max(v, 0) if ACTIVATION == 1
      else min(max(v, 0), 6) if ACTIVATION == 2 else v / (1 + exp(-v)) if ACTIVATION == 3
      else v * min(max(v + 3, 0), 6) / 6 if ACTIVATION == 4 else v * (1 + erf(v / sqrt(2))) / 2
  expect:
    "y[n, o, r, c]": activated[total[n, o, r, c]]
  # The sums are kept in f32, so only the result is rounded to f16.
  # The smooth activations have tails that are subnormal in f16.
  tolerance:
    type: f32
    rtol: 1e-3 if DTYPE == "half" else 1e-5
    atol: 1e-4 if ACTIVATION > 2 else None

# A residual is a fifth storage buffer, and Vulkan promises only four. So it has variants of its own.
.adds: &adds [{VALUE: false, SUFFIX: ""}, {VALUE: true, SUFFIX: residual}]

conv2d_direct:
  source: ../templates/conv2d/direct.wgsl
  dialect: jinja2
  forall:
    DTYPE: [float, half]
    ROWS: [{VALUE: 4, SUFFIX: ""}]
    ADDS: *adds
  tune:
    <<: *tune
    try: {THREADS: [128, 64, 256]}
    derive:
      OUT_H: (IN_H + 2 * PAD_H - (KERNEL_H - 1) * DILATION_H - 1) // STRIDE_H + 1
      OUT_W: (IN_W + 2 * PAD_W - (KERNEL_W - 1) * DILATION_W - 1) // STRIDE_W + 1
    where: ADDS == RESIDUAL
    threads: BATCH * GROUPS * OUT_C * ceil_div(OUT_H, ROWS) * OUT_W
  test: *test

conv2d_tiled:
  source: ../templates/conv2d/tiled.glsl
  optimize: 1  # without the passes, NVIDIA's driver makes it up to 18 times slower
  forall:
    DTYPE: [float, half]
    ADDS: *adds
  tune:
    <<: *tune
    try:
      VECS_M: '[1] if DEVICE_IS_CPU else [1, 2, 4]'
      PIXELS_N: '[1, 2] if DEVICE_IS_CPU else [1, 2, 4, 7, 8]'
      THREADS_M: [1, 2, 4, 8, 16]
      THREADS_N: [8, 16, 32, 64, 128]
      THREADS_K: [1, 2, 4, 8, 16]
      DEPTH: '[1] if DEVICE_IS_CPU else [1, 2, 3, 4, 8, 9]'
    derive: {<<: *sizes, THREADS: THREADS_M * THREADS_N * THREADS_K, PREPARED: computed("PREPARED")}
    where: >-
      ADDS == RESIDUAL and 64 <= THREADS <= 512 and computed("ROW_VECS") < 2 * computed("OUT_VECS")
      and computed("REGISTERS") <= min(255, 65536 // THREADS)
    groups: computed("WORKGROUPS")
    scratch: {prepared: PREPARED}
    prepare: {op: conv2d_tiled_weights, set: {THREADS: 128}, threads: PREPARED, fold: true}
  test:
    - *test
    - <<: *test
      cases:
        <<: *defaults
        shape: {BATCH: 2, IN_C: 22, OUT_C: 21, IN_H: 6, IN_W: 7}
        tile:
          - {THREADS_M: 2, THREADS_N: 8, THREADS_K: 4, PIXELS_N: 2}
          - {THREADS_M: 1, THREADS_N: 32, THREADS_K: 2, VECS_M: 2, DEPTH: 2}
          - {THREADS_M: 4, THREADS_N: 16, THREADS_K: 1}
          - {THREADS_M: 4, THREADS_N: 8, THREADS_K: 2, CHANNELS_LAST: true}

conv2d_depthwise:
  source: ../templates/conv2d/depthwise.glsl
  optimize: 1
  params: {ADDS: true}  # the other kernels can take its place
  forall:
    DTYPE: [float, half]
    WIDTH: [{VALUE: 1, SUFFIX: x1}, {VALUE: 2, SUFFIX: x2}, {VALUE: 4, SUFFIX: x4}]
    CHAINED: [{VALUE: false, SUFFIX: ""}, {VALUE: true, SUFFIX: chained}]
  tune:
    <<: *tune
    try:
      THREADS: [128, 64, 256]
      ROWS: '[1, 2] if DEVICE_IS_CPU else [1, 2, 4, 7, 8]'
      COLUMNS: '[1, 2] if DEVICE_IS_CPU else [1, 2, 4, 7, 8]'
      SLAB: >-
        [n for n in range(1, 65) if GROUPS * OUT_C % (n * WIDTH) == 0][-4:] if CHANNELS_LAST else [1]
    derive: {<<: *sizes, PREPARED: computed("PREPARED"), WORKGROUPS: computed("WORKGROUPS")}
    # A chained kernel is timed only in a chain.
    where: computed("FITS") and computed("REGISTERS") <= 255 and not CHAINED
    groups: WORKGROUPS
    scratch: {prepared: {shape: PREPARED, type: f32}}
    prepare:
      op: conv2d_tiled_weights
      set: {THREADS: 128, OUT_C: GROUPS * OUT_C, GROUPS: 1}
      threads: PREPARED
      fold: true
  test:
    <<: *test
    where: computed("FITS")
    groups: WORKGROUPS + 2  # with some to spare
    inputs: {<<: *inputs, chain_counter: {shape: 1, type: u32, range: [5, 5], where: CHAINED}}
    outputs: {y: *output, chain_counter: {shape: 1, type: u32, where: CHAINED}}
    expect:
      "y[n, o, r, c]": activated[total[n, o, r, c]]
      "chain_counter[i]": chain_count + WORKGROUPS + 2
    cases:
      <<: *defaults
      depthwise: {IN_C: 1, OUT_C: 1, CHANNELS_LAST: true, ROWS: 2, COLUMNS: 2, ADDS: true, chain_count: 5}
      shape:
        - {BATCH: 2, GROUPS: 24, IN_H: 7, IN_W: 9, SLAB: 3, RESIDUAL: true, ACTIVATION: 2, SCALE: 3}
        - {GROUPS: 8, IN_H: 9, IN_W: 8, KERNEL_H: 2, STRIDE_H: 2, PAD_H: 3, DILATION_W: 2, PAD_W: 2,
           CIRCULAR: true, ACTIVATION: 5}
        - {GROUPS: 4, IN_H: 11, IN_W: 10, KERNEL_H: 5, KERNEL_W: 4, STRIDE_H: 2, STRIDE_W: 3,
           DILATION_H: 2, COLUMNS: 1, SPECIAL: true}
        - {BATCH: 2, GROUPS: 3, OUT_C: 2, IN_H: 9, IN_W: 5, ROWS: 4, CHANNELS_LAST: false,
           RESIDUAL: true}
        - {BATCH: 2, GROUPS: 6, IN_C: 4, OUT_C: 4, IN_H: 5, IN_W: 7, ROWS: 1, SLAB: 2, RESIDUAL: true,
           ACTIVATION: 1}
        - {GROUPS: 5, IN_C: 2, OUT_C: 2, IN_H: 7, IN_W: 9, KERNEL_H: 2, STRIDE_W: 2, SPECIAL: true}

conv2d_tiled_weights:
  source: ../templates/conv2d/tiled_weights.glsl
  forall:
    DTYPE: [float, half]
