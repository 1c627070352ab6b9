#pragma once

#include "reflect/interface.hpp"

namespace shadergen::tool {

// One buffer that holds all of a vertex shader's inputs, interleaved in the order of their
// locations, each as the shader sees it.
struct VertexLayout {
  Field vertex;  // a struct, whose size is the stride
  std::vector<VertexAttribute> attributes;
};

// Empty for any other stage.
VertexLayout vertex_layout(const Interface& interface);

}  // namespace shadergen::tool
