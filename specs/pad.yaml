.problem: &problem
  {DTYPE: float, BATCH: 32, IN_C: 64, IN_H: 112, IN_W: 112,
   FRONT: 1, BACK: 1, TOP: 1, BOTTOM: 1, LEFT: 1, RIGHT: 1}

.sizes: &sizes
  OUT_C: FRONT + IN_C + BACK
  OUT_H: TOP + IN_H + BOTTOM
  OUT_W: LEFT + IN_W + RIGHT
  value: 0.5

pad_buffer:
  source: ../templates/pad/buffer.glsl
  forall:
    DTYPE: [float, half]
  tune:
    problem: *problem
    try:
      THREADS: [256, 128, 512]
      ITEMS: [1, 2, 4, 8, 16]
    derive: *sizes
    groups: ceil_div(BATCH * OUT_C * OUT_H * OUT_W, THREADS * ITEMS)
    fold: true
    inputs: {x: [BATCH, IN_C, IN_H, IN_W]}
    outputs: {y: [BATCH, OUT_C, OUT_H, OUT_W]}

pad_texture:
  source: ../templates/pad/texture.glsl
  forall:
    DTYPE: [float, half]
  derive:
    FORMAT: '"rgba32f" if DTYPE == "float" else "rgba16f"'
  tune:
    problem: *problem
    try:
      THREADS_X: [8, 4, 16, 32, 64]
      THREADS_Y: [8, 2, 4, 16, 32]
      THREADS_Z: [1, 2, 4]
      ITEMS: [1, 2, 4, 8]
    derive: *sizes
    where: 64 <= THREADS_X * THREADS_Y * THREADS_Z <= 512
    threads: [OUT_W, OUT_H, "BATCH * ceil_div(OUT_C, 4 * ITEMS)"]
    inputs:
      x: {shape: ["BATCH * ceil_div(IN_C, 4)", IN_H, IN_W], type: FORMAT}
    outputs:
      y: ["BATCH * ceil_div(OUT_C, 4)", OUT_H, OUT_W]
