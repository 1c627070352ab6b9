#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "spirv/grammar.hpp"
#include "spirv/source_facts.hpp"

namespace shadergen::tool::wgsl {

class CheckedProgram;

struct Options {
  bool trusted = false;      // drops index clamps and workgroup zeroing
  bool debug_lines = false;  // OpSource, OpLine
};

// A SPIR-V 1.3 module for Vulkan 1.1, unoptimised, whose own entry point is named "main".
struct EntryPoint {
  std::string name;
  std::vector<uint32_t> spirv;
  SourceFacts facts;
  spirv::ExecutionModel model = spirv::ExecutionModel::GLCompute;
};

// One for each entry point, in source order. Throws Error at a limit of SPIR-V or of size.
std::vector<EntryPoint> lower(const CheckedProgram& checked, const Options& options);

}  // namespace shadergen::tool::wgsl
