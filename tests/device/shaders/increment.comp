#version 450
layout(local_size_x = 16) in;
layout(binding = 0) buffer Values { uint values[]; };

void main() {
  if (gl_GlobalInvocationID.x < values.length()) values[gl_GlobalInvocationID.x] += 1;
}
