pack:
  source: ../templates/pack/pack.glsl
  forall:
    DTYPE: [float, half]
    TRANSPOSED: [{VALUE: false, SUFFIX: ""}, {VALUE: true, SUFFIX: transposed}]
  tune:
    # SLICES is a quarter of the channels, and PLANE the height times the width.
    problem: {DTYPE: float, TRANSPOSED: false, TALL: false, BATCH: 256, SLICES: 64, PLANE: 49}
    try:
      THREADS_X: [16, 4, 8, 32, 64, 128]
      THREADS_Y: [8, 1, 2, 4, 16, 32, 64]
      ITEMS: [1, 2, 4, 8]
    derive:
      WIDTH: 4 * SLICES * (1 if TALL else PLANE)
      HEIGHT: ceil_div(BATCH, 4) * (PLANE if TALL else 1)
    where: 64 <= THREADS_X * THREADS_Y <= 512
    groups:
      - ceil_div(WIDTH, THREADS_X * (1 if TALL else ITEMS))
      - ceil_div(HEIGHT, THREADS_Y * (ITEMS if TALL else 1))
    inputs: {x: [BATCH, SLICES, PLANE, 4]}
    outputs: {y: [HEIGHT, WIDTH]}
  test:
    cases:
      TALL: [false, true]
      shape:
        - {BATCH: 1, SLICES: 1, PLANE: 1}
        - {BATCH: 8, SLICES: 3, PLANE: 7, ITEMS: 2}
        - {BATCH: 38, SLICES: 7, PLANE: 6, ITEMS: 4, THREADS_X: 4}
    let:
      "value[image, slice, pixel, e]": x[image, slice, pixel, e] if image < BATCH else 0
      "block[row, column, image, e]": >-
        value[row // PLANE * 4 + image, column, row % PLANE, e] if TALL
        else value[row * 4 + image, column // PLANE, column % PLANE, e]
    expect:
      "y[r, c, e]": block[r, c // 4, e, c % 4] if TRANSPOSED else block[r, c // 4, c % 4, e]
    tolerance: {atol: 0, rtol: 0}
