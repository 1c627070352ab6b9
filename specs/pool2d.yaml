# The bindings do not say, as the shaders also declare each buffer as integers.
.element: &element 'f16 if DTYPE == "half" else f32'

.tune: &tune
  name: pool2d
  # In NCHW, PLANES is the batch times the channels. Channels-last, it is the batch.
  problem: {DTYPE: float, PLANES: 2048, IN_H: 112, IN_W: 112, KERNEL_H: 3, KERNEL_W: 3,
            STRIDE_H: 2, STRIDE_W: 2, PAD_H: 1, PAD_W: 1, DILATION_H: 1, DILATION_W: 1,
            AVERAGE: false, COUNT_PAD: true, CHANNELS: 1}
  derive: &sizes
    OUT_H: (IN_H + 2 * PAD_H - (KERNEL_H - 1) * DILATION_H - 1) // STRIDE_H + 1
    OUT_W: (IN_W + 2 * PAD_W - (KERNEL_W - 1) * DILATION_W - 1) // STRIDE_W + 1
  where: FITS and not CHAINED  # which is timed only in a chain
  groups: WORKGROUPS
  fold: true
  inputs: {x: {shape: [PLANES, IN_H, IN_W, CHANNELS], type: *element}}
  outputs: {y: &output {shape: [PLANES, OUT_H, OUT_W, CHANNELS], type: *element}}

.shapes: &shapes
  - {IN_H: 11, IN_W: 13}
  - {IN_H: 9, IN_W: 24, KERNEL_W: 5, STRIDE_H: 1, STRIDE_W: 1, PAD_W: 2, COUNT_PAD: false}
  - {IN_H: 13, IN_W: 16, KERNEL_H: 4, KERNEL_W: 2, STRIDE_H: 3, DILATION_H: 2, PAD_H: 2, PAD_W: 0,
     COUNT_PAD: false}
  - {IN_H: 7, IN_W: 7, KERNEL_H: 7, KERNEL_W: 7, PAD_H: 0, PAD_W: 0}
  - {IN_H: 11, IN_W: 16, SPECIAL: true}
  - {IN_H: 7, IN_W: 5, CHANNELS: 12, DILATION_W: 2, COUNT_PAD: false}
  # As f16 these are all -inf.
  - {IN_H: 5, IN_W: 8, RANGE: [-3e37, -1e37]}
  - {DTYPE: float, IN_H: 5, IN_W: 8, RANGE: [-1e-20, 1e-20]}
  # Subnormal numbers, which an average may flush.
  - {DTYPE: half, AVERAGE: false, IN_H: 5, IN_W: 8, RANGE: [-6e-5, 6e-5]}
  - {DTYPE: float, AVERAGE: false, IN_H: 5, IN_W: 8, RANGE: [-1e-38, 1e-38]}

.cases: &cases {PLANES: 3, AVERAGE: [false, true], RANGE: [[-1, 1]], SPECIAL: false, chain_count: 5}

.test: &test
  where: FITS
  groups: WORKGROUPS + 2  # with some to spare
  inputs:
    x:
      shape: [PLANES, IN_H, IN_W, CHANNELS]
      type: *element
      range: RANGE
      axes: [p, i, j, k]
      values: '[inf, nan, -inf][p % 3] if SPECIAL and (i * IN_W + j) % 17 == 3 else x[p, i, j, k]'
    chain_counter: {shape: 1, type: u32, range: [5, 5], where: CHAINED}
  outputs:
    y: *output
    chain_counter: {shape: 1, type: u32, where: CHAINED}
  let:
    "row[r, i]": r * STRIDE_H + i * DILATION_H - PAD_H
    "column[c, j]": c * STRIDE_W + j * DILATION_W - PAD_W
    "inside[r, c, i, j]": 0 <= row[r, i] < IN_H and 0 <= column[c, j] < IN_W
    "tap[p, r, c, k, i, j]": >-
      x[p, row[r, i], column[c, j], k] if inside[r, c, i, j] else 0 if AVERAGE else -inf
  expect:
    "y[p, r, c, k]": >-
      sum(tap[p, r, c, k, i, j] for i in range(KERNEL_H) for j in range(KERNEL_W))
      / sum(COUNT_PAD or inside[r, c, i, j] for i in range(KERNEL_H) for j in range(KERNEL_W))
      if AVERAGE else max(tap[p, r, c, k, i, j] for i in range(KERNEL_H) for j in range(KERNEL_W))
    "chain_counter[i]": chain_count + WORKGROUPS + 2
  # The sums are kept in f32, so only the result is rounded to f16.
  tolerance:
    type: f32
    rtol: '0 if not AVERAGE else 1e-3 if DTYPE == "half" else 1e-5'

pool2d_tiled:
  source: ../templates/pool2d/tiled.glsl
  dialect: jinja2
  forall:
    DTYPE: [float, half]
    WIDTH: [{VALUE: 1, SUFFIX: x1}, {VALUE: 4, SUFFIX: x4}]
    CHAINED: [{VALUE: false, SUFFIX: ""}, {VALUE: true, SUFFIX: chained}]
  tune:
    <<: *tune
    try:
      THREADS: [256, 128, 64, 512]
      ROWS: [1, 2, 4, 7, 8]
    derive:
      <<: *sizes
      FITS: >-
        (IN_W % WIDTH == 0 and OUT_W % WIDTH == 0 if CHANNELS == 1 else CHANNELS % WIDTH == 0)
        and computed("PATCH_H") * WIDTH // computed("RUN")
        * ((computed("RUN") - 1) * STRIDE_W + (KERNEL_W - 1) * DILATION_W + 1) <= 160
      WORKGROUPS: ceil_div(computed("INVOCATIONS"), THREADS)
  test:
    <<: *test
    cases: {<<: *cases, ROWS: 2, shape: *shapes}

pool2d_reduce:
  source: ../templates/pool2d/reduce.glsl
  dialect: jinja2
  forall:
    DTYPE: [float, half]
    CHAINED: [{VALUE: false, SUFFIX: ""}, {VALUE: true, SUFFIX: chained}]
  tune:
    <<: *tune
    try:
      THREADS: [256, 128]
      LANES: [1, 2, 4, 8, 16, 32, 64, 128, 256]
    derive:
      <<: *sizes
      FITS: LANES <= min(THREADS, KERNEL_H * KERNEL_W)
      WORKGROUPS: ceil_div(computed("OUTPUTS") * LANES, THREADS)
  test:
    - <<: *test
      cases: {<<: *cases, LANES: 4, shape: *shapes}
    - <<: *test
      cases: {<<: *cases, RANGE: [[0, 1]], LANES: [1, 128], IN_H: 61, IN_W: 50, KERNEL_H: 61,
              KERNEL_W: 50, PAD_H: 0, PAD_W: 0}
