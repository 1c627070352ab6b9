#pragma once

#include <map>

#include "publish/output_folder.hpp"

namespace shadergen::tool {

struct ExecutorchOptions {
  Destination destination;
  std::map<std::string, std::string> env;  // parameters that a spec's own override
  bool replace_u16vecn = false;
  bool auto_use_mediump = false;
  bool incbin = false;  // the bytes go into spv.cpp as assembler text
};

// `shadergen executorch`: the files that ExecuTorch's gen_vulkan_spv.py writes.
BuildResult build_for_executorch(const Request& request, const ExecutorchOptions& options);

}  // namespace shadergen::tool
