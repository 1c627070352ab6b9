enable f16, clip_distances, dual_source_blending, primitive_index;
@group(0) @binding(0) var picture: texture_2d_array<f32>;
@group(0) @binding(1) var shadow: texture_depth_2d;
@group(0) @binding(2) var smoothly: sampler;
@group(0) @binding(3) var compares: sampler_comparison;
struct Corner {
  @builtin(position) @invariant at: vec4f,
  @builtin(clip_distances) planes: array<f32, 2>,
  @location(0) @interpolate(linear, centroid) uv: vec2h,
  @location(1) @interpolate(flat, either) layer: u32,
}
struct Colours {
  @location(0) @blend_src(0) first: vec4f,
  @location(0) @blend_src(1) second: vec4f,
  @builtin(frag_depth, less) depth: f32,
  @builtin(sample_mask) mask: u32,
}
@vertex fn place(@builtin(vertex_index) i: u32, @location(2) at: vec3f) -> Corner {
  if i == 0 { return Corner(); }
  return Corner(vec4(at, 1), array(at.x, at.y), vec2h(at.xy), i);
}
fn cut(alpha: f32) { loop { if alpha < 0.5 { discard; } continuing { discard; break if true; } } }
@fragment fn shade(@builtin(position) at: vec4f, @location(0) @interpolate(perspective, sample) uv: vec2f,
                   @builtin(sample_index) sample: u32, @builtin(primitive_index) layer: u32) -> Colours {
  let first = textureSampleBias(picture, smoothly, uv, layer, dpdxFine(at.z), vec2(1, 2));
  cut(first.a);
  return Colours(first, fwidth(first), textureSampleCompare(shadow, compares, uv, at.z), sample);
}
@fragment fn stencil(@builtin(front_facing) front: bool, @builtin(sample_mask) mask: u32) -> @location(1) vec2u {
  cut(f32(front));
  return vec2(mask);
}
