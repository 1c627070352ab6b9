# The bindings do not say, as the shaders move buffers as integers.
.element: &element 'f16 if DTYPE == "half" else f32'

.problem: &problem
  {DTYPE: float, BATCH: 32, IN_C: 64, IN_H: 112, IN_W: 112,
   FRONT: 1, BACK: 1, TOP: 1, BOTTOM: 1, LEFT: 1, RIGHT: 1}

.sizes: &sizes
  OUT_C: FRONT + IN_C + BACK
  OUT_H: TOP + IN_H + BOTTOM
  OUT_W: LEFT + IN_W + RIGHT
  value: 0.5

.shapes: &shapes
  - {BATCH: 2, IN_C: 5, IN_H: 4, IN_W: 7, FRONT: 0, BACK: 3, TOP: 2, BOTTOM: 0, LEFT: 1, RIGHT: 3}
  - {BATCH: 3, IN_C: 10, IN_H: 5, IN_W: 3, FRONT: 1, BACK: 0, TOP: 0, BOTTOM: 2, LEFT: 2, ITEMS: 2}
  - {BATCH: 1, IN_C: 1, IN_H: 1, IN_W: 1, FRONT: 6, BACK: 2, LEFT: 0, FILL: nan, ITEMS: 4}
  - {BATCH: 2, IN_C: 21, IN_H: 9, IN_W: 35, FRONT: 3, RIGHT: 0, FILL: -inf, ITEMS: 4}

.test: &test
  cases: {FILL: 0.5, shape: *shapes}
  derive: {<<: *sizes, value: FILL}
  let:
    "padded[n, c, i, j]": >-
      x[n, c, i, j] if 0 <= c < IN_C and 0 <= i < IN_H and 0 <= j < IN_W else value
  tolerance: {atol: 0, rtol: 0}

.x: &x {shape: [BATCH, IN_C, IN_H, IN_W], axes: [n, c, i, j]}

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
    inputs: {x: {shape: [BATCH, IN_C, IN_H, IN_W], type: *element}}
    outputs: {y: {shape: [BATCH, OUT_C, OUT_H, OUT_W], type: *element}}
  test:
    <<: *test
    inputs:
      x:
        <<: *x
        type: *element
        # 1e-6 is subnormal in f16, and 1e-40 in f32.
        values: '[inf, nan, 1e-6, -1e-40][j % 4] if (c + i + j) % 11 == 5 else x[n, c, i, j]'
    expect: {"y[n, c, i, j]": "padded[n, c - FRONT, i - TOP, j - LEFT]"}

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
  test:
    <<: *test
    # Whether an f16 texel can be an infinity or a NaN is up to the device's conversion.
    derive: {<<: *sizes, value: FILL if DTYPE == "float" else 0.5}
    inputs:
      x:
        <<: *x
        type: FORMAT
        layout: ["n * ceil_div(IN_C, 4) + c // 4", i, j, c % 4]
        values: '[inf, nan][j % 2] if DTYPE == "float" and (c + i + j) % 11 == 5 else x[n, c, i, j]'
    outputs:
      y:
        shape: [BATCH, "ceil_div(OUT_C, 4) * 4", OUT_H, OUT_W]
        axes: [n, c, i, j]
        layout: ["n * ceil_div(OUT_C, 4) + c // 4", i, j, c % 4]
    expect: {"y[n, c, i, j]": "padded[n, c - FRONT, i - TOP, j - LEFT] if c < OUT_C else 0"}
