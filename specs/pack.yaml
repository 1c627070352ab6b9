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
