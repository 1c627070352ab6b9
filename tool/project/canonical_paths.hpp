#pragma once

#include "base/memo.hpp"
#include "platform/files.hpp"

namespace shadergen::tool {

// Gives one text for every spelling of a file's path. Works on any number of threads.
class CanonicalPaths {
 public:
  std::string of(const fs::path& path) {
    const fs::path& folder = folders_.get(path.parent_path().string(), [&] {
      std::error_code missing;
      return fs::weakly_canonical(fs::current_path() / path.parent_path(), missing);
    });
    return (folder / path.filename()).string();
  }

 private:
  Memo<std::string, fs::path> folders_;
};

}  // namespace shadergen::tool
