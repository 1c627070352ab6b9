#pragma once

#include "reflect/interface.hpp"
#include "reflect/steps.hpp"
#include "reflect/usage.hpp"

// What only the stages other than compute have.
namespace shadergen::tool::reflection {

// Fills in the inputs and outputs, as the unoptimised module declares them.
void add_stage_variables(const spirv::Module& module, StepBuilder& sizes, Interface& interface);

// By SPIR-V's names, sorted: those that the code reads or writes.
std::vector<std::string> built_ins_in_use(const spirv::Module& module, const Usage& usage);

// The device features that follow from the stage, and from no capability.
void add_stage_features(const spirv::Module& module, const Usage& usage, Interface& interface);

}  // namespace shadergen::tool::reflection
