# conv2d for any Vulkan 1.1 device. conv2d_tensor.yaml has the kernels for tensor cores.

conv2d_direct:
  source: ../templates/conv2d/direct.wgsl
  dialect: jinja2
  params: {ROWS: 4}
  forall:
    DTYPE: [float, half]

conv2d_tiled:
  source: ../templates/conv2d/tiled.glsl
  forall:
    DTYPE: [float, half]

conv2d_tiled_weights:
  source: ../templates/conv2d/tiled_weights.glsl
  forall:
    DTYPE: [float, half]
