#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Y { uint lanes[]; };
void main() { lanes[gl_GlobalInvocationID.x] = subgroupAdd(1); }
