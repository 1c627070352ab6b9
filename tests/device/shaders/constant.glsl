#version 450
layout(binding = 0) buffer Y { int y; };
void main() { y = ${N}; }
