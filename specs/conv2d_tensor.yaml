# conv2d on tensor cores. f32 is carried as sums of bfloat16 products.

conv2d_tensor:
  source: ../templates/conv2d/tensor.glsl
  requires: [GL_KHR_cooperative_matrix]
  params: {DTYPE: half}
  forall:
    STAGING: [patch, gather]
  variants:
    - {NAME: conv2d_tensor_half}
    - {NAME: conv2d_tensor_float, DTYPE: float, requires: [GL_EXT_bfloat16]}

conv2d_tensor_weights:
  source: ../templates/conv2d/tensor_weights.glsl
  requires: [GL_KHR_cooperative_matrix]
  params: {DTYPE: half}
  variants:
    - {NAME: conv2d_tensor_weights_half}
    - {NAME: conv2d_tensor_weights_float, DTYPE: float, requires: [GL_EXT_bfloat16]}
