#version 450
layout(local_size_x_id = 0, local_size_y_id = 1) in;
layout(constant_id = 2) const int TILE = 4;
layout(constant_id = 3) const float GAIN = 1.0;
layout(constant_id = 4) const bool NEGATE = false;
layout(binding = 0) buffer Y { float y; };

shared float tile[TILE * 2];

void main() {
  if (gl_LocalInvocationIndex != 0) return;
  for (int i = 0; i < TILE * 2; ++i) tile[i] = GAIN;
  float sum = gl_WorkGroupSize.x * 1000;
  for (int i = 0; i < TILE * 2; ++i) sum += tile[i];
  y = NEGATE ? -sum : sum;
}
