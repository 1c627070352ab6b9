#pragma once

#include "emit/emit.hpp"
#include "project/ownership.hpp"
#include "publish/input_files.hpp"

namespace shadergen::tool {

struct WriteRequest {
  fs::path folder;
  std::string name;  // of the record of owned files
  std::vector<OutputFile> files;
  std::vector<std::string> partial_folders;  // as in Outputs
  bool takes_over = false;                   // as in Destination
  std::string last_record;                   // stands in if the folder has lost its record
  unsigned jobs = 0;
};

// The paths that `write_outputs` would write or remove.
std::vector<std::string> stale_paths(const WriteRequest& request, const InputFiles& inputs);

struct WriteResult {
  std::vector<Snapshot> files;  // the record comes last
  std::string record;
  Diagnostics warnings;
};

// Makes the folder hold these files and none of this name's earlier ones. Touches only what
// changes. Throws Error, before it writes, rather than replace an input or someone else's file.
WriteResult write_outputs(const WriteRequest& request, const InputFiles& inputs);

}  // namespace shadergen::tool
