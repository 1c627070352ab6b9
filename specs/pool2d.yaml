.tune: &tune
  name: pool2d
  # PLANES is the batch times the channels.
  problem: {DTYPE: float, PLANES: 2048, IN_H: 112, IN_W: 112, KERNEL_H: 3, KERNEL_W: 3,
            STRIDE_H: 2, STRIDE_W: 2, PAD_H: 1, PAD_W: 1, DILATION_H: 1, DILATION_W: 1,
            AVERAGE: false, COUNT_PAD: true}
  derive:
    OUT_H: (IN_H + 2 * PAD_H - (KERNEL_H - 1) * DILATION_H - 1) // STRIDE_H + 1
    OUT_W: (IN_W + 2 * PAD_W - (KERNEL_W - 1) * DILATION_W - 1) // STRIDE_W + 1
  fold: true
  inputs: {x: [PLANES, IN_H, IN_W]}
  outputs: {y: [PLANES, OUT_H, OUT_W]}

pool2d_tiled:
  source: ../templates/pool2d/tiled.glsl
  dialect: jinja2
  forall:
    DTYPE: [float, half]
    WIDTH: [{VALUE: 1, SUFFIX: x1}, {VALUE: 4, SUFFIX: x4}]
  tune:
    <<: *tune
    try:
      THREADS: [256, 128, 64, 512]
      ROWS: [1, 2, 4, 7, 8]
    where: >-
      IN_W % WIDTH == 0 and OUT_W % WIDTH == 0
      and ((ROWS - 1) * STRIDE_H + (KERNEL_H - 1) * DILATION_H + 1)
      * ((WIDTH - 1) * STRIDE_W + (KERNEL_W - 1) * DILATION_W + 1) <= 160
    threads: PLANES * ceil_div(OUT_H, ROWS) * OUT_W // WIDTH

pool2d_reduce:
  source: ../templates/pool2d/reduce.glsl
  dialect: jinja2
  forall:
    DTYPE: [float, half]
  tune:
    <<: *tune
    try:
      THREADS: [256, 128]
      LANES: [1, 2, 4, 8, 16, 32, 64, 128, 256]
    where: LANES <= min(THREADS, KERNEL_H * KERNEL_W)
    threads: PLANES * OUT_H * OUT_W * LANES
