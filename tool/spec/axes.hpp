#pragma once

#include <string>
#include <vector>

#include "spec/yaml.hpp"

namespace shadergen::tool::spec {

// One entry of `forall`: a parameter, or a combination of several that change together.
struct Axis {
  struct Point {
    lang::Items values;  // one for each name
    std::string suffix;
  };

  std::vector<std::string> names;
  std::vector<Point> points;
  bool is_combination = false;
  Location defined_at;
};

std::vector<Axis> read_axes(const YamlNode& forall);

}  // namespace shadergen::tool::spec
