# conv2d on tensor cores. f32 is carried as sums of bfloat16 products.

conv2d_tensor:
  source: ../templates/conv2d/tensor.glsl
  optimize: 1  # at 0 and at 2, a 7x7 stem takes up to three times as long
  requires: [GL_KHR_cooperative_matrix]
  params: {DTYPE: half}
  forall:
    STAGING: [patch, gather]
  variants:
    - {NAME: conv2d_tensor_half}
    - {NAME: conv2d_tensor_float, DTYPE: float, requires: [GL_EXT_bfloat16]}
  # Tune it along with conv2d.yaml, which has the problem and the reference.
  tune:
    name: conv2d
    try:
      FRAGS_M: '[1] if DEVICE_IS_CPU else [1, 2, 3, 4, 5]'
      FRAGS_N: '[1] if DEVICE_IS_CPU else range(1, 9)'
      SUBGROUPS_M: [1, 2, 4, 8]
      SUBGROUPS_N: [1, 2, 4, 8]
      SUBGROUPS_K: '[1] if DEVICE_IS_CPU else [1, 2, 4, 8]'
      DEPTH: '[1] if DEVICE_IS_CPU else [1, 2, 4] if STAGING == "patch" else [1, 2, 4, 8]'
      AHEAD: [1, 2, 3, 9]
      DRAIN: [1, 2, 4]
      TILE_FRAGS: '[1, 2, 4, 0] if STAGING == "patch" else [0]'  # across a tile; 0 for a whole row
    derive:
      OUT_H: (IN_H + 2 * PAD_H - (KERNEL_H - 1) * DILATION_H - 1) // STRIDE_H + 1
      OUT_W: (IN_W + 2 * PAD_W - (KERNEL_W - 1) * DILATION_W - 1) // STRIDE_W + 1
      PATCH: STAGING == "patch"
      TAPS: KERNEL_H * KERNEL_W
      POINTWISE: TAPS * STRIDE_H * STRIDE_W == 1 and PAD_H + PAD_W == 0
      FRAG: 16 if DEVICE_SUBGROUP_SIZE == 32 else 8
      DENSE: IN_C * 2 <= FRAG and TAPS > 1
      THREADS: DEVICE_SUBGROUP_SIZE * SUBGROUPS_M * SUBGROUPS_N * SUBGROUPS_K
      ROWS: SUBGROUPS_M * FRAGS_M * FRAG
      COLUMNS: SUBGROUPS_N * FRAGS_N * FRAG
      UNROLL: 12 if DENSE and not DEVICE_IS_CPU else 1
      LOAD: >-
        2 if DTYPE == "half" and (IN_W % 2 == 0 if PATCH else POINTWISE and IN_H * IN_W % 2 == 0)
        else 1
      STORE: max(n for n in (1, 2, 4) if (OUT_W if PATCH else OUT_H * OUT_W) % n == 0)
      TILE_W: TILE_FRAGS * FRAG or OUT_W
      ROW_COLUMNS: >-
        TILE_W if TILE_W % FRAG == 0
        else ceil_div(TILE_W + (KERNEL_W - 1) * DILATION_W // STRIDE_W, STORE) * STORE
      TILE_H: max(1, min((COLUMNS - TILE_W) // ROW_COLUMNS + 1, OUT_H))
      STAGE_TAPS: TAPS if PATCH else 1
      STEPS: DEPTH * STAGE_TAPS
      STAGES: >-
        ceil_div(ceil_div(IN_C * TAPS, FRAG) if DENSE else ceil_div(IN_C, FRAG) * TAPS,
        SUBGROUPS_K * STEPS)
      FRAGMENTS: GROUPS * ceil_div(OUT_C, ROWS) * ROWS // FRAG * STAGES * SUBGROUPS_K * STEPS
      # About what a stage holds of each channel, and what that leaves a thread to keep.
      PIXELS: >-
        ((TILE_H - 1) * STRIDE_H + (KERNEL_H - 1) * DILATION_H + 1)
        * ((TILE_W - 1) * STRIDE_W + (KERNEL_W - 1) * DILATION_W + LOAD + 1) if PATCH else COLUMNS
      REGISTERS: >-
        (8 * FRAGS_N + 4 * AHEAD) * FRAGS_M * (1 if DTYPE == "half" else 2) + 32
        + 10 * ceil_div(PIXELS * SUBGROUPS_K * DEPTH * FRAG, 8 * LOAD * THREADS)
      TYPE: '"f16" if DTYPE == "half" else "f32"'
    where: >-
      FRAG * FRAG == 8 * DEVICE_SUBGROUP_SIZE
      and THREADS <= 512 and REGISTERS <= min(255, 65536 // THREADS) and DRAIN <= FRAGS_N
      and ROWS < 2 * max(OUT_C, FRAG) and STEPS % AHEAD == 0 and STEPS * FRAGS_M * FRAGS_N <= 600
      and (not PATCH or 1 < TAPS <= 49 and not DENSE and TILE_W <= COLUMNS)
    groups: >-
      GROUPS * ceil_div(OUT_C, ROWS)
      * (BATCH * ceil_div(OUT_H, TILE_H) * ceil_div(OUT_W, TILE_W) if PATCH
      else ceil_div(BATCH * OUT_H * OUT_W, COLUMNS))
    fold: true
    inputs:
      x: {shape: [BATCH, GROUPS * IN_C, IN_H, IN_W], type: TYPE}
      weights: [GROUPS * OUT_C, IN_C, KERNEL_H, KERNEL_W]
      bias: GROUPS * OUT_C
    outputs:
      y: {shape: [BATCH, GROUPS * OUT_C, OUT_H, OUT_W], type: TYPE}
    scratch:
      prepared: {shape: [FRAGMENTS + AHEAD * FRAGS_M, FRAG, FRAG], type: TYPE}
    prepare:
      {op: conv2d_tensor_weights, set: {THREADS: DEVICE_SUBGROUP_SIZE}, groups: FRAGMENTS, fold: true}
  test:
    cases:
      defaults: {BATCH: 1, GROUPS: 1, KERNEL_H: 3, KERNEL_W: 3, STRIDE_H: 1, STRIDE_W: 1, PAD_H: 1,
                 PAD_W: 1, DILATION_H: 1, DILATION_W: 1, CIRCULAR: false, LOW: -1, SCALE: 1,
                 SPECIAL: false, FRAGS_M: 1, FRAGS_N: 1, SUBGROUPS_M: 1, SUBGROUPS_N: 1,
                 SUBGROUPS_K: 1, DEPTH: 1, AHEAD: 1, DRAIN: 1}
      shape:
        - {BATCH: 2, IN_C: 9, OUT_C: 19, IN_H: 7, IN_W: 9}
        - {GROUPS: 2, IN_C: 13, OUT_C: 5, IN_H: 9, IN_W: 12, KERNEL_H: 2, STRIDE_H: 2, PAD_H: 3,
           DILATION_W: 2, PAD_W: 2, CIRCULAR: true}
        - {BATCH: 3, IN_C: 3, OUT_C: 9, IN_H: 11, IN_W: 10, KERNEL_H: 5, KERNEL_W: 4, STRIDE_H: 2,
           STRIDE_W: 3, DILATION_H: 2, STAGING: gather}
        - {BATCH: 2, IN_C: 21, OUT_C: 35, IN_H: 5, IN_W: 6, KERNEL_H: 1, KERNEL_W: 1, PAD_H: 0, PAD_W: 0,
           STAGING: gather}
        - {GROUPS: 6, IN_C: 1, OUT_C: 1, IN_H: 9, IN_W: 11, STAGING: gather}
        # Terms of one sign show up a sum that is rounded one way.
        - {IN_C: 512, OUT_C: 4, IN_H: 3, IN_W: 4, LOW: 0}
        - {DTYPE: float, IN_C: 24, OUT_C: 10, IN_H: 6, IN_W: 8, SCALE: 1e-20}
        - {DTYPE: float, IN_C: 24, OUT_C: 10, IN_H: 6, IN_W: 8, SCALE: 1e20}
        - {IN_C: 9, OUT_C: 5, IN_H: 7, IN_W: 9, KERNEL_H: 1, KERNEL_W: 2, PAD_H: 0, PAD_W: 0,
           SPECIAL: true}
        - {BATCH: 2, IN_C: 40, OUT_C: 37, IN_H: 6, IN_W: 16, SUBGROUPS_M: 2, SUBGROUPS_N: 2, AHEAD: 1}
        - {IN_C: 70, OUT_C: 20, IN_H: 5, IN_W: 7, SUBGROUPS_K: 2, FRAGS_M: 2, FRAGS_N: 2, DRAIN: 2}
        - {IN_C: 17, OUT_C: 3, IN_H: 9, IN_W: 11, SUBGROUPS_N: 2, FRAGS_N: 3, DRAIN: 2, TILE_FRAGS: 0}
    # With workgroups to spare, as a folded grid has.
    prepare: {op: conv2d_tensor_weights, set: {THREADS: DEVICE_SUBGROUP_SIZE}, groups: FRAGMENTS + 9}
    inputs:
      x:
        shape: [BATCH, GROUPS * IN_C, IN_H, IN_W]
        type: TYPE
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
    # A product of f32 is made of bfloat16 ones, and keeps 16 bits.
    tolerance:
      type: f32
      rtol: 1e-3 if DTYPE == "half" else 1e-5
      atol: None if DTYPE == "half" else 2e-5 * SCALE * sqrt(IN_C * TAPS)

conv2d_tensor_weights:
  source: ../templates/conv2d/tensor_weights.glsl
  requires: [GL_KHR_cooperative_matrix]
  params: {DTYPE: half}
  variants:
    - {NAME: conv2d_tensor_weights_half}
    - {NAME: conv2d_tensor_weights_float, DTYPE: float, requires: [GL_EXT_bfloat16]}
