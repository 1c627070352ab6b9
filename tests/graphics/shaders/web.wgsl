struct Placing { scale: f32, shift: vec2f }
@group(0) @binding(0) var<uniform> placing: Placing;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var nearest: sampler;

struct Vertex { @location(0) position: vec2f, @location(1) blue: u32 }
struct Varyings {
  @builtin(position) position: vec4f,
  @location(0) texel: vec2f,
  @location(1) @interpolate(flat) level: u32,
}

@vertex fn place(vertex: Vertex, @location(3) uv: vec2f) -> Varyings {
  return Varyings(vec4(vertex.position * placing.scale + placing.shift, 0, 1), uv, vertex.blue);
}

@fragment fn shade(in: Varyings) -> @location(0) vec4f {
  return vec4(textureSample(picture, nearest, in.texel).rg, f32(in.level) / 255, 1);
}
