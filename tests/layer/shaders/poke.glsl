#version 450
// Sets one of 16 elements. Its index comes from binding 1, so only a layer that has followed that
// binding can tell 15 from 16.
#extension GL_EXT_buffer_reference : enable
#extension GL_KHR_shader_subgroup_basic : enable

layout(constant_id = 0) const uint kBias = 0;
layout(push_constant) uniform Push { uint bias; };
layout(binding = 0) writeonly buffer Y { uint y[]; };

$if SOURCE == "uniform":
  layout(binding = 1) uniform X { uint given; };
$elif SOURCE == "array":
  layout(binding = 1) readonly buffer X { uint x; } all_x[3];
  #define given all_x[2].x
$elif SOURCE == "address":
  layout(buffer_reference, buffer_reference_align = 4) readonly buffer Index { uint value; };
  layout(binding = 1) readonly buffer X { Index index; };
  #define given index.value
$elif SOURCE == "texel":
  layout(binding = 1) uniform usamplerBuffer texels;
  #define given texelFetch(texels, 1).r
$elif SOURCE == "image":
  layout(binding = 1, r32ui) readonly uniform uimage2D texels;
  #define given imageLoad(texels, ivec2(1, 1)).r
$elif SOURCE == "sampled":
  layout(binding = 1) uniform usampler2DArray texels;
  #define given textureLod(texels, vec3(1.75, 0.75, 0), 1).r
$elif SOURCE == "subgroup":
  #define given gl_SubgroupSize
$else:
  layout(binding = 1) readonly buffer X { uint given; };

void main() {
  y[given + bias + kBias + gl_WorkGroupID.x] = 1;
}
