#version 450
$if DTYPE == "half":
  #extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
$T = buffer_scalar_type(DTYPE)

layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { ${T} x[]; };
layout(binding = 1) writeonly buffer Y { ${T} y[]; };
layout(push_constant) uniform Push { uint count; float factor; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i < count) y[i] = x[i] * ${T}(factor);
}
