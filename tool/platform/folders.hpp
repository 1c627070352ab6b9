#pragma once

#include "platform/files.hpp"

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

// Whether it did. It leaves a link to a folder alone.
bool remove_empty_folder(const fs::path& folder);

}  // namespace shadergen::tool
