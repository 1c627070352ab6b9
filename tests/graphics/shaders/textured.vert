#version 450
layout(location = 0) in vec2 position;
layout(location = 1) in uint blue;
layout(location = 3) in vec2 uv;
layout(location = 0) out vec2 texel;
layout(location = 1) flat out uint level;
layout(set = 0, binding = 0) uniform Placing { float scale; vec2 shift; } placing;

void main() {
  texel = uv;
  level = blue;
  gl_Position = vec4(position * placing.scale + placing.shift, 0, 1);
}
