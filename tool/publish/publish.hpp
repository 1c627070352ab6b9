#pragma once

#include <functional>

#include "compile/library.hpp"
#include "project/ownership.hpp"
#include "publish/inputs.hpp"

namespace shadergen::tool {

// Keeps other builds out of a folder, which it makes, while it lives.
class FolderLock {
 public:
  explicit FolderLock(const fs::path& folder);
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  int descriptor_ = -1;
};

struct Publication {
  fs::path folder;
  std::string name;  // of the record of owned files
  std::vector<OutputFile> files;
  // Says which earlier outputs to leave though they are not among `files`.
  std::function<bool(std::string_view path)> spare;
  // Whether to adopt a folder in which another generator, which keeps no record, wrote the first
  // of `files` or one of the .spv files.
  bool takes_over = false;
  std::string last_record;  // stands in if the folder has lost its record
  unsigned jobs = 0;
};

// The paths that `publish` would write or remove.
std::vector<std::string> stale_paths(const Publication& publication, const Inputs& inputs);

struct Published {
  std::vector<Observation> files;  // the record comes last
  std::string record;
  Diagnostics warnings;
};

// Makes the folder hold these files and none of this name's earlier ones. Touches only what
// changes. Throws Error, before it writes, rather than replace an input or someone else's file.
Published publish(const Publication& publication, const Inputs& inputs);

}  // namespace shadergen::tool
