#pragma once

#include "project/plan.hpp"

namespace shadergen::tool {

std::string listing_as_lines(const Plan& plan);
std::string listing_as_json(const Plan& plan);

}  // namespace shadergen::tool
