#pragma once

#include "emit/emit.hpp"
#include "project/ownership.hpp"
#include "publish/inputs.hpp"

namespace shadergen::tool {

struct Publication {
  fs::path folder;
  std::string name;  // of the record of owned files
  std::vector<OutputFile> files;
  std::vector<std::string> partial_folders;  // as in Outputs
  bool takes_over = false;                   // as in Destination
  std::string last_record;                   // stands in if the folder has lost its record
  unsigned jobs = 0;
};

// The paths that `write_outputs` would write or remove.
std::vector<std::string> stale_paths(const Publication& publication, const Inputs& inputs);

struct Published {
  std::vector<Observation> files;  // the record comes last
  std::string record;
  Diagnostics warnings;
};

// Makes the folder hold these files and none of this name's earlier ones. Touches only what
// changes. Throws Error, before it writes, rather than replace an input or someone else's file.
Published write_outputs(const Publication& publication, const Inputs& inputs);

}  // namespace shadergen::tool
