#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "base/source.hpp"
#include "frontend/glsl/glsl.hpp"
#include "reflect/interface.hpp"
#include "template/dialects/expander.hpp"

// What the emitters are given: the result of every earlier stage, as plain data. Its units point
// into the plan and the workspace.
namespace shadergen::tool {

struct CompiledModule {
  std::vector<uint32_t> spirv;
  Interface interface;
};

// Where a kernel stands on one axis of its op. The axes are "variant" (the NAME, if the op lists
// several), each parameter under `forall`, and "entry" (if a WGSL file has several entry points).
struct Choice {
  std::string axis;
  std::variant<bool, int64_t, std::string> value;  // any other kind of value comes as its text
  std::string suffix;                              // its part of the kernel's name; may be empty
};

inline constexpr size_t kMaxIncludedBytes = size_t{64} << 20;  // by one kernel

// A text that went into a kernel: first the shader, then each header as it was included.
struct SourceUnit {
  IncludeRequest request;
  const Source* source = nullptr;
  ExpansionPtr text;
};
using SourceUnits = std::vector<SourceUnit>;

struct LibraryKernel {
  std::string name;
  Location defined_at;
  std::vector<Choice> choices;  // lacks an axis for which the kernel has no value
  std::shared_ptr<const CompiledModule> module;
  uint32_t subgroup_size = 0;  // that the pipeline must have; 0 for any
  Language language = Language::glsl;
  SourceUnits units;
  std::string output_of_call;  // absolute; empty unless it comes from a recorded call of glslc
};

struct LibraryOp {
  std::string name;
  Location defined_at;
  std::vector<LibraryKernel> kernels;
};

struct Library {
  std::string name;  // of the files
  std::string cpp_namespace;
  std::vector<LibraryOp> ops;

  // Of all the ops, in order.
  std::vector<const LibraryKernel*> kernels() const {
    std::vector<const LibraryKernel*> all;
    for (const LibraryOp& op : ops) {
      for (const LibraryKernel& kernel : op.kernels) all.push_back(&kernel);
    }
    return all;
  }
};

}  // namespace shadergen::tool
