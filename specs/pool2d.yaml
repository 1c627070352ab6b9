pool2d_tiled:
  source: ../templates/pool2d/tiled.glsl
  dialect: jinja2
  forall:
    DTYPE: [float, half]
    WIDTH: [{VALUE: 1, SUFFIX: x1}, {VALUE: 4, SUFFIX: x4}]

pool2d_reduce:
  source: ../templates/pool2d/reduce.glsl
  dialect: jinja2
  forall:
    DTYPE: [float, half]
