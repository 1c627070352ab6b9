#version 450
layout(constant_id = 0) const uint VARIANT = 0;
layout(binding = 0) readonly buffer X { uint x; };
layout(binding = 1) writeonly buffer Y { uint y; };
layout(push_constant) uniform Push { uint amount; };

void main() { y = x + amount + VARIANT; }
