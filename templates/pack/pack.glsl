#version 450
// Packs an NC4HW4 buffer into a 2D image of 4x4 blocks: four texels side by side hold four channels
// of four images at one pixel. Plain, a texel is an image; transposed, it is a channel.
// A thread writes single texels, so that a subgroup covers a compact patch of the image.
#extension GL_EXT_control_flow_attributes : require
$if DTYPE == "half":
  #extension GL_EXT_shader_16bit_storage : require

layout(constant_id = 0) const uint THREADS_X = 1;
layout(constant_id = 1) const uint THREADS_Y = 1;
layout(local_size_x_id = 0, local_size_y_id = 1) in;

layout(constant_id = 2) const uint BATCH = 1;
layout(constant_id = 3) const uint SLICES = 1;  // of four channels
layout(constant_id = 4) const uint PLANE = 1;
// Pixels go down the image, and not across it.
layout(constant_id = 5) const bool TALL = false;
// Texels that a thread writes, along the pixels. It loads all of them first.
layout(constant_id = 20) const uint ITEMS = 1;

$if TRANSPOSED:
  $STORED = "float" if DTYPE == "float" else "float16_t"
$else:
  $STORED = "vec4" if DTYPE == "float" else "f16vec4"
layout(binding = 0) readonly buffer Input { ${STORED} x[]; };
layout(binding = 1, ${"rgba32f" if DTYPE == "float" else "rgba16f"}) writeonly uniform image2D y;

const uint IMAGE_VECS = SLICES * PLANE;
const uint WIDTH = 4 * (TALL ? SLICES : IMAGE_VECS);
const uint HEIGHT = (BATCH + 3) / 4 * (TALL ? PLANE : 1);

uvec2 position(uint item) {
  const uvec2 turn = TALL ? gl_WorkGroupID.xy * uvec2(1, ITEMS) + uvec2(0, item)
                          : gl_WorkGroupID.xy * uvec2(ITEMS, 1) + uvec2(item, 0);
  return turn * uvec2(THREADS_X, THREADS_Y) + gl_LocalInvocationID.xy;
}

vec4 texel_at(uvec2 at) {
  const uint first_image = (TALL ? at.y / PLANE : at.y) * 4;
  const uint within = TALL ? at.x / 4 * PLANE + at.y % PLANE : at.x / 4;
  $if TRANSPOSED:
    vec4 texel;
    [[unroll]] for (uint e = 0; e < 4; ++e) {
      const uint image = BATCH % 4 == 0 ? first_image + e : min(first_image + e, BATCH - 1);
      const float loaded = float(x[(image * IMAGE_VECS + within) * 4 + at.x % 4]);
      texel[e] = image == first_image + e ? loaded : 0.0;
    }
    return texel;
  $else:
    const uint image = first_image + at.x % 4;
    const vec4 loaded = vec4(x[min(image, BATCH - 1) * IMAGE_VECS + within]);
    return image < BATCH ? loaded : vec4(0.0);
}

void main() {
  vec4 texels[ITEMS];
  [[unroll]] for (uint item = 0; item < ITEMS; ++item) {
    texels[item] = texel_at(min(position(item), uvec2(WIDTH - 1, HEIGHT - 1)));
  }
  [[unroll]] for (uint item = 0; item < ITEMS; ++item) {
    const uvec2 at = position(item);
    if (at.x < WIDTH && at.y < HEIGHT) imageStore(y, ivec2(at), texels[item]);
  }
}
