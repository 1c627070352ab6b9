#pragma once

#include <functional>

#include "driver/workspace.hpp"
#include "emit/library.hpp"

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
  std::string name;  // of the list of owned files
  std::vector<OutputFile> files;
  // Says which earlier outputs to leave though they are not among `files`.
  std::function<bool(std::string_view path)> spare;
  bool replaces_foreign_files = false;
  unsigned jobs = 0;
};

// The paths that `publish` would write or remove.
std::vector<std::string> stale_paths(const Publication& publication);

// Makes the folder hold these files and none of this name's earlier ones. Touches only what
// changes. Throws Error rather than replace an input or someone else's file.
void publish(const Publication& publication, const std::vector<Observation>& inputs);

}  // namespace shadergen::tool
