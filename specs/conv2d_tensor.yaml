# conv2d on tensor cores. f32 is carried as sums of bfloat16 products.

conv2d_tensor:
  source: ../templates/conv2d/tensor.glsl
  optimize: 1  # at 0 and at 2, a 7x7 stem takes up to three times as long
  requires: [GL_KHR_cooperative_matrix]
  params: {DTYPE: half}
  forall:
    STAGING: [patch, gather]
    CHAINED: [{VALUE: false, SUFFIX: ""}, {VALUE: true, SUFFIX: chained}]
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
      AHEAD: [1, 2, 3, 4, 8, 9]
      FLIGHT: '[1, 2, 4] if CHANNELS_LAST else [1]'
      BUNDLE: '[n for n in (1, 2, 4, 8) if n == 1 or CHANNELS_LAST and FINITE_INPUT and n * IN_C <= 32]'
      DRAIN: [1, 2, 4]
      TILE_FRAGS: '[1, 2, 4, 0] if STAGING == "patch" else [0]'  # across a tile; 0 for a whole row
    derive:
      OUT_H: computed("OUT_H")
      OUT_W: computed("OUT_W")
      PATCH: STAGING == "patch"
      FRAG: 16 if DEVICE_SUBGROUP_SIZE == 32 else 8
      THREADS: DEVICE_SUBGROUP_SIZE * SUBGROUPS_M * SUBGROUPS_N * SUBGROUPS_K
      UNROLL: 12 if computed("DENSE") and not DEVICE_IS_CPU else 1
      LOAD: >-
        2 if DTYPE == "half" and not CHANNELS_LAST
        and (IN_W % 2 == 0 and not computed("DENSE") if PATCH
        else computed("POINTWISE") and IN_H * IN_W % 2 == 0) else 1
      STORE: >-
        max(n for n in (1, 2, 4, 8 if CHANNELS_LAST and DTYPE == "half" else 4)
        if (BUNDLE * OUT_C if CHANNELS_LAST else OUT_W if PATCH else OUT_H * OUT_W) % n == 0)
      TILE_W: TILE_FRAGS * FRAG or OUT_W if PATCH else 1
      TILE_H: max(1, min(computed("MOST_TILE_H"), OUT_H)) if PATCH else 1
      FRAGMENTS: computed("FRAGMENTS")
      TYPE: '"f16" if DTYPE == "half" else "f32"'
      WORKGROUPS: computed("WORKGROUPS")
      PRACTICAL: >-
        computed("FITS") and THREADS <= 512 and computed("REGISTERS") <= min(255, 65536 // THREADS)
        and computed("ROWS") < 2 * max(BUNDLE * OUT_C, FRAG)
        and computed("STEPS") * FLIGHT * FRAGS_M * FRAGS_N <= 600
        and (not PATCH or KERNEL_H * KERNEL_W > 1)
    where: PRACTICAL and not CHAINED  # which is timed only in a chain
    groups: WORKGROUPS
    fold: true
    flops: 2 * BATCH * GROUPS * OUT_C * OUT_H * OUT_W * IN_C * KERNEL_H * KERNEL_W
    inputs:
      x: {shape: [BATCH, GROUPS * IN_C, IN_H, IN_W], type: TYPE}
      weights: [GROUPS * OUT_C, IN_C, KERNEL_H, KERNEL_W]
      bias: {shape: GROUPS * OUT_C, type: TYPE}
      residual: {shape: "[BATCH, GROUPS * OUT_C, OUT_H, OUT_W] if RESIDUAL else 1", type: TYPE}
    outputs:
      y: {shape: [BATCH, GROUPS * OUT_C, OUT_H, OUT_W], type: TYPE}
    scratch:
      prepared: {shape: computed("PREPARED"), type: TYPE}
    prepare:
      {op: conv2d_tensor_weights, set: {THREADS: DEVICE_SUBGROUP_SIZE}, groups: FRAGMENTS, fold: true}
  test:
    cases:
      defaults: {BATCH: 1, GROUPS: 1, KERNEL_H: 3, KERNEL_W: 3, STRIDE_H: 1, STRIDE_W: 1, PAD_H: 1,
                 PAD_W: 1, DILATION_H: 1, DILATION_W: 1, CIRCULAR: false, LOW: -1, SCALE: 1,
                 SPECIAL: false, FRAGS_M: 1, FRAGS_N: 1, SUBGROUPS_M: 1, SUBGROUPS_N: 1,
                 SUBGROUPS_K: 1, DEPTH: 1, AHEAD: 1, DRAIN: 1, FLIGHT: 1, BUNDLE: 1,
                 CHANNELS_LAST: false, RESIDUAL: false, ACTIVATION: 0, chain_count: 5}
      shape:
        - {BATCH: 2, IN_C: 9, OUT_C: 19, IN_H: 7, IN_W: 9}
        - {GROUPS: 2, IN_C: 13, OUT_C: 5, IN_H: 9, IN_W: 12, KERNEL_H: 2, STRIDE_H: 2, PAD_H: 3,
           DILATION_W: 2, PAD_W: 2, CIRCULAR: true, ACTIVATION: 1}
        - {BATCH: 3, IN_C: 3, OUT_C: 9, IN_H: 11, IN_W: 10, KERNEL_H: 5, KERNEL_W: 4, STRIDE_H: 2,
           STRIDE_W: 3, DILATION_H: 2, STAGING: gather, ACTIVATION: 2}
        - {BATCH: 2, IN_C: 21, OUT_C: 35, IN_H: 5, IN_W: 6, KERNEL_H: 1, KERNEL_W: 1, PAD_H: 0, PAD_W: 0,
           STAGING: gather, RESIDUAL: true, ACTIVATION: 3}
        - {GROUPS: 6, IN_C: 1, OUT_C: 1, IN_H: 9, IN_W: 11, STAGING: gather}
        # Patches of few channels. A special value must stay out of the windows beside it.
        - {BATCH: 2, IN_C: 3, OUT_C: 9, IN_H: 13, IN_W: 21, KERNEL_H: 5, KERNEL_W: 5, STRIDE_H: 2,
           STRIDE_W: 2, PAD_W: 2, STAGING: patch, CHANNELS_LAST: true, SPECIAL: true, FRAGS_N: 2, AHEAD: 3}
        - {GROUPS: 2, IN_C: 3, OUT_C: 5, IN_H: 9, IN_W: 27, STRIDE_W: 8, KERNEL_W: 7, DILATION_H: 2,
           STAGING: patch, SPECIAL: true, TILE_FRAGS: 0}
        - {IN_C: 2, OUT_C: 5, IN_H: 6, IN_W: 7, STRIDE_H: 2, CIRCULAR: true, STAGING: patch}
        # Terms of one sign show up a sum that is rounded one way.
        - {IN_C: 512, OUT_C: 4, IN_H: 3, IN_W: 4, LOW: 0}
        - {DTYPE: float, IN_C: 24, OUT_C: 10, IN_H: 6, IN_W: 8, SCALE: 1e-20}
        - {DTYPE: float, IN_C: 24, OUT_C: 10, IN_H: 6, IN_W: 8, SCALE: 1e20}
        - {IN_C: 9, OUT_C: 5, IN_H: 7, IN_W: 9, KERNEL_H: 1, KERNEL_W: 2, PAD_H: 0, PAD_W: 0,
           SPECIAL: true}
        - {BATCH: 2, IN_C: 40, OUT_C: 37, IN_H: 6, IN_W: 16, SUBGROUPS_M: 2, SUBGROUPS_N: 2, AHEAD: 1}
        - {IN_C: 70, OUT_C: 20, IN_H: 5, IN_W: 7, SUBGROUPS_K: 2, FRAGS_M: 2, FRAGS_N: 2, DRAIN: 2,
           RESIDUAL: true, ACTIVATION: 4}
        - {IN_C: 17, OUT_C: 3, IN_H: 9, IN_W: 11, SUBGROUPS_N: 2, FRAGS_N: 3, DRAIN: 2, TILE_FRAGS: 0}
        # Unrolled stages, with a ring of weights that does not repeat. A CPU unrolls none.
        - {IN_C: 4, OUT_C: 9, IN_H: 6, IN_W: 7, KERNEL_H: 5, KERNEL_W: 5, STAGING: gather,
           RESIDUAL: true, DEPTH: 2, AHEAD: 5}
        # Channels-last: a product, vectors at taps, bundles, and channels that make no vectors.
        - {BATCH: 2, IN_C: 136, OUT_C: 24, IN_H: 8, IN_W: 7, KERNEL_H: 1, KERNEL_W: 1, PAD_H: 0,
           PAD_W: 0, STAGING: gather, CHANNELS_LAST: true, RESIDUAL: true, ACTIVATION: 5,
           SUBGROUPS_N: 2, FRAGS_N: 3, DRAIN: 2, SUBGROUPS_K: 4, FLIGHT: 2, AHEAD: 2}
        - {BATCH: 2, IN_C: 40, OUT_C: 24, IN_H: 7, IN_W: 6, KERNEL_H: 2, STRIDE_H: 2, CHANNELS_LAST: true,
           SUBGROUPS_M: 2, FRAGS_N: 2, FLIGHT: 2, ACTIVATION: 1}
        - {GROUPS: 8, IN_C: 4, OUT_C: 3, IN_H: 5, IN_W: 6, CHANNELS_LAST: true, BUNDLE: 4,
           KERNEL_W: 1, RESIDUAL: true, STAGING: patch}
        - {BATCH: 2, IN_C: 3, OUT_C: 7, IN_H: 7, IN_W: 5, STRIDE_W: 2, STAGING: gather,
           CHANNELS_LAST: true}
        - {GROUPS: 2, IN_C: 11, OUT_C: 6, IN_H: 4, IN_W: 5, CHANNELS_LAST: true, ACTIVATION: 2,
           KERNEL_H: 1, STAGING: patch}
    where: PRACTICAL and (CHANNELS_LAST or RESIDUAL or not CHAINED)
    # With workgroups to spare, as a folded grid has.
    groups: WORKGROUPS + 2
    prepare: {op: conv2d_tensor_weights, set: {THREADS: DEVICE_SUBGROUP_SIZE}, groups: FRAGMENTS + 9}
    inputs:
      residual: &output
        shape: [BATCH, GROUPS * OUT_C, OUT_H, OUT_W]
        type: TYPE
        axes: [n, c, i, j]
        layout: "[n, i, j, c] if CHANNELS_LAST else [n, c, i, j]"
      x:
        <<: *output
        shape: [BATCH, GROUPS * IN_C, IN_H, IN_W]
        range: [LOW * SCALE, SCALE]
        values: >-
          [inf, nan, -inf][c % 3] if SPECIAL and (i * IN_W + j) % 29 == c else x[n, c, i, j]
      weights: {shape: [GROUPS * OUT_C, IN_C, KERNEL_H, KERNEL_W], range: [LOW, 1]}
      bias: {shape: GROUPS * OUT_C, type: TYPE, range: [-SCALE, SCALE]}
      chain_counter: {shape: 1, type: u32, range: [5, 5], where: CHAINED}
    outputs: {y: *output, chain_counter: {shape: 1, type: u32, where: CHAINED}}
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
      "chain_counter[i]": chain_count + WORKGROUPS + 2
    # The sums are kept in f32, so only the result is rounded to f16.
    # A product of f32 is made of bfloat16 ones, and keeps 16 bits.
    # The smooth activations have tails that are subnormal in f16.
    tolerance:
      type: f32
      rtol: 1e-3 if DTYPE == "half" else 1e-5
      atol: >-
        2e-5 * SCALE * sqrt(IN_C * KERNEL_H * KERNEL_W) if DTYPE == "float"
        else 1e-4 if ACTIVATION > 2 else None

conv2d_tensor_weights:
  source: ../templates/conv2d/tensor_weights.glsl
  requires: [GL_KHR_cooperative_matrix]
  params: {DTYPE: half}
  variants:
    - {NAME: conv2d_tensor_weights_half}
    - {NAME: conv2d_tensor_weights_float, DTYPE: float, requires: [GL_EXT_bfloat16]}
