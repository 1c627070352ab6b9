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

conv2d_tiled_weights:
  source: ../templates/conv2d/tiled_weights.glsl
  forall:
    DTYPE: [float, half]
