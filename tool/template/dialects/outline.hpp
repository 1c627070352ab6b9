#pragma once

#include <string>
#include <vector>

#include "template/dialects/dialect.hpp"

namespace shadergen::tool {

// What a template can read, whatever its parameters' values are.
struct Outline {
  NameSet names;
  std::vector<std::string> files;  // that its tags include or import
  bool complete = true;            // it parses, and computes no file's name
};

Outline outline_of(const std::vector<dialect::TreeNode>& tree);

}  // namespace shadergen::tool
