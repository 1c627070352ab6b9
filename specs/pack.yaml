pack:
  source: ../templates/pack/pack.glsl
  forall:
    DTYPE: [float, half]
    TRANSPOSED: [{VALUE: false, SUFFIX: ""}, {VALUE: true, SUFFIX: transposed}]
