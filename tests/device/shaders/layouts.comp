#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
// Writes out every field of every block, in the order of their declarations.

struct Light {
  vec3 colour;
  float power;
  vec2 size;
};
struct Scene {
  int id;
  Light lights[2];
};

layout(binding = 0) uniform Params {
  vec3 a[2];
  uint b;
  mat3 m;
  float f[4];
  bool flag;
  Scene scene;
  layout(row_major) mat2x3 rows;
} params;
layout(binding = 1) readonly buffer Lamps { Light lamps[]; };
layout(binding = 2) readonly buffer Narrow {
  float16_t h;
  f16vec3 hv;
  int64_t wide;
} narrow;
layout(binding = 3) writeonly buffer Seen { float seen[]; };
layout(push_constant) uniform Push {
  layout(offset = 20) int first;
  vec3 second;
};

uint n = 0;
void put(float value) { seen[n++] = value; }
void put(vec3 value) {
  for (int i = 0; i < 3; ++i) put(value[i]);
}
void put(Light light) {
  put(light.colour);
  put(vec3(light.power, light.size));
}

void main() {
  for (int i = 0; i < 2; ++i) put(params.a[i]);
  put(float(params.b));
  for (int i = 0; i < 3; ++i) put(params.m[i]);
  for (int i = 0; i < 4; ++i) put(params.f[i]);
  put(params.flag ? 21.0 : 0.0);
  put(float(params.scene.id));
  for (int i = 0; i < 2; ++i) put(params.scene.lights[i]);
  for (int i = 0; i < 2; ++i) put(params.rows[i]);
  for (int i = 0; i < 2; ++i) put(lamps[i]);
  put(float(narrow.h));
  put(vec3(narrow.hv));
  put(float(int(narrow.wide >> 32)));
  put(float(first));
  put(second);
}
