#pragma once

#include "reflect/steps.hpp"

namespace shadergen::tool::reflection {

// Whether the type is a buffer device address.
bool is_address(spirv::Instruction type);

// A module of the resource variables and their types alone, under their own ids. SPIRV-Cross reads
// that ten times faster than the whole, and meets nothing in it that is newer than itself:
// addresses become integers, and array lengths plain numbers.
Words resource_module(const spirv::Module& module, StepBuilder& sizes);

}  // namespace shadergen::tool::reflection
