// The planners of the ops that `prepare` takes.
#pragma once

#include "common/planner.hpp"

namespace shadergen::ops {

std::unique_ptr<Planner> planner_for(const Device& device, const Conv2dShape& shape, Scalar type);
std::unique_ptr<Planner> planner_for(const Device& device, const Pool2dShape& shape, Scalar type);

}  // namespace shadergen::ops
