#pragma once

#include "base/memo.hpp"
#include "platform/files.hpp"

namespace shadergen::tool {

// Gives one text for every spelling of a file's path. Works on any number of threads.
class CanonicalPaths {
 public:
  std::string of(const fs::path& path) {
    const fs::path& folder =
        folders_.get(path_text(path.parent_path()), [&] { return real_path(path.parent_path()); });
    return path_text(folder / name_on_disk(path));
  }

 private:
  Memo<std::string, fs::path> folders_;
};

}  // namespace shadergen::tool
