#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/diagnostic.hpp"
#include "base/source.hpp"
#include "frontend/wgsl/lower/lower.hpp"

namespace shadergen::tool::wgsl {

struct CompileResult {
  std::vector<EntryPoint> entry_points;
  Diagnostics diagnostics;  // warnings and notices
};

struct EntryPointInfo {
  std::string name;
  uint32_t subgroup_size = 0;  // that the pipeline must have; 0 for any
};

// A cheap scan, in source order, that takes any text and never throws.
std::vector<EntryPointInfo> compute_entry_points(const Source& source);

// Throws Error for a program that WGSL forbids. Thread-safe.
CompileResult compile(const Source& source, const Options& options);

}  // namespace shadergen::tool::wgsl
