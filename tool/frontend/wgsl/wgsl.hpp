#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/diagnostic.hpp"
#include "base/source.hpp"
#include "spirv/source_facts.hpp"

namespace shadergen::tool::wgsl {

struct Options {
  bool trusted = false;      // drops index clamps and workgroup zeroing
  bool debug_lines = false;  // OpSource, OpLine
};

// A SPIR-V 1.3 module for Vulkan 1.1, unoptimised, whose own entry point is named "main".
struct EntryPoint {
  std::string name;
  std::vector<uint32_t> spirv;
  SourceFacts facts;
};

struct Compiled {
  std::vector<EntryPoint> entry_points;
  Diagnostics diagnostics;  // warnings and notices
};

struct Declared {
  std::string name;
  uint32_t subgroup_size = 0;  // that the pipeline must have; 0 for any
};

// A cheap scan, in source order, that takes any text and never throws.
std::vector<Declared> compute_entry_points(const Source& source);

// Throws Error for a program that WGSL forbids. Thread-safe.
Compiled compile(const Source& source, const Options& options);

}  // namespace shadergen::tool::wgsl
