#version 450
layout(location = 0) in vec2 texel;
layout(location = 1) flat in uint level;
layout(location = 0) out vec4 colour;
layout(set = 0, binding = 1) uniform sampler2D picture;

void main() { colour = vec4(texture(picture, texel).rg, level / 255.0, 1); }
