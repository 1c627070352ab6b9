pad_buffer:
  source: ../templates/pad/buffer.glsl
  forall:
    DTYPE: [float, half]

pad_texture:
  source: ../templates/pad/texture.glsl
  forall:
    DTYPE: [float, half]
