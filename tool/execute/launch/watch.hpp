#pragma once

#include <map>
#include <mutex>

#include "project/workspace.hpp"

namespace shadergen::tool {

// Notices a change to what a run read. It polls, which works on every file system and for editors
// that save by renaming.
class Watch {
 public:
  // Before the run reads it. These may be large, so they go by date and size. Any thread may call
  // this.
  void add_data_file(const fs::path& path);

  // After the run; returns once a source or a data file differs from what the run saw.
  void wait(const std::vector<Snapshot>& sources) const;

 private:
  using Stamp = std::pair<FileTime, uint64_t>;
  static Stamp stamp_of(const fs::path& path);

  std::mutex mutex_;
  std::map<fs::path, Stamp> data_files_;
};

}  // namespace shadergen::tool
