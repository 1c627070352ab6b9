#pragma once

#include "publish/publish.hpp"

namespace shadergen::tool {

// What it takes to bring an output folder up to date.
struct Changes {
  Ownership before;
  Ownership after;
  std::vector<Snapshot> files;  // each output as it will be
  std::vector<const OutputFile*> to_write;
  std::vector<std::string> to_remove;
  Diagnostics refusals;  // of files in `to_write` that are not ours to replace
  Diagnostics warnings;
};

// Decides whose each file is. Writes nothing.
Changes plan_changes(const WriteRequest& request, const InputFiles& inputs);

}  // namespace shadergen::tool
