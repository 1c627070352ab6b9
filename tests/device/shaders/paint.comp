#version 450
layout(binding = 0, rgba32f) writeonly uniform image3D volume;
layout(binding = 1) uniform Base { float base; };

void main() { imageStore(volume, ivec3(gl_GlobalInvocationID), vec4(gl_GlobalInvocationID, base)); }
