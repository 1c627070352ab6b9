#pragma once

#include "project/workspace.hpp"

namespace shadergen::tool {

// Notices a change to what a run read. It polls, which works on every file system and for editors
// that save by renaming.
class Watch {
 public:
  // Before the run. These may be large, so they go by date and size.
  explicit Watch(std::vector<std::string> data_files);

  // After the run; returns once a source or a data file differs from what the run saw.
  void wait(const std::vector<Snapshot>& sources) const;

 private:
  using Stamps = std::vector<std::pair<fs::file_time_type, uintmax_t>>;
  Stamps stamps() const;

  std::vector<std::string> data_files_;
  Stamps seen_;
};

}  // namespace shadergen::tool
