#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "base/source.hpp"
#include "reflect/interface.hpp"

// What the emitters are given: the result of every earlier stage, as plain data.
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

// Where a binding, or the push constants, went in another shading language.
struct CrossSlot {
  std::string name;
  std::string kind;  // MSL's "buffer", "texture" or "sampler", or HLSL's register letter
  uint32_t index = 0;
  uint32_t space = 0;

  friend bool operator==(const CrossSlot&, const CrossSlot&) = default;
};

struct CrossForm {
  std::string language;
  std::string file;
  std::string entry_point;
  std::vector<CrossSlot> slots;
};

struct LibraryKernel {
  std::string name;
  Location defined_at;
  std::vector<Choice> choices;  // lacks an axis for which the kernel has no value
  std::shared_ptr<const CompiledModule> module;
  uint32_t subgroup_size = 0;   // that the pipeline must have; 0 for any
  std::string embedded_source;  // empty unless the library is to carry the text
  std::vector<CrossForm> cross_forms;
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
};

struct OutputFile {
  std::string path;  // relative to the output folder
  std::string bytes;
};

}  // namespace shadergen::tool
