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
  spirv::ExecutionModel model = spirv::ExecutionModel::GLCompute;
};

// A cheap scan, in source order, that takes any text and never throws.
std::vector<EntryPointInfo> entry_points_of(const Source& source);

// Whether it is a keyword, or names one of the language's own types, functions or enumerants.
bool is_predeclared(std::string_view word);

// Throws Error for a program that WGSL forbids. Thread-safe.
CompileResult compile(const Source& source, const Options& options);

}  // namespace shadergen::tool::wgsl
