#version 450
layout(binding = 0) uniform sampler3D volume;
layout(binding = 1) writeonly buffer Y { vec4 y[]; };

void main() {
  const ivec3 size = textureSize(volume, 0);
  const ivec3 at = ivec3(gl_GlobalInvocationID);
  y[(at.z * size.y + at.y) * size.x + at.x] = texelFetch(volume, at, 0);
}
