#pragma once

#include <string>

#include "platform/files.hpp"

namespace shadergen::tool {

// Where a build's files go, and what it says about them.
struct Destination {
  fs::path folder;
  std::string name = "kernels";
  fs::path depfile;
  fs::path stamp;              // dated by every build that succeeds, and the depfile's target
  bool watch_outputs = false;  // the depfile also lists the outputs' folders; needs a stamp
  bool check = false;          // write nothing, and fail if the folder is stale
  bool explain = false;
  bool report = false;
  // Whether to adopt a folder in which another generator, which keeps no record, wrote the first
  // output or one of the .spv files.
  bool takes_over = false;
};

}  // namespace shadergen::tool
