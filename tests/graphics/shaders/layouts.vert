#version 450
layout(location = 0) in float first;
layout(location = 0, component = 2) in vec2 last;
layout(location = 1) in mat2x3 frame;
layout(location = 3) in dvec3 exact;
layout(location = 5) in ivec2 pairs[2];

void main() { gl_Position = vec4(frame * last + vec3(exact), first + pairs[1].x); }
