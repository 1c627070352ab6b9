#pragma once

#include <set>

#include "project/workspace.hpp"

namespace shadergen::tool {

// The files and folders that a build's snapshots stand for now. Which folders exist, and where
// links lead, can change while every observation still holds.
class InputFiles {
 public:
  explicit InputFiles(const std::vector<Snapshot>& snapshots);

  // Whether this is any name of a file that was read, or that a searched folder offers.
  bool has_file(const fs::path& path) const { return has(file_ids_, path); }
  bool has_folder(const fs::path& path) const { return has(folder_ids_, path); }

  // What a build system must watch: the files that were read, and the folders in which a new file
  // or link could change the result.
  std::set<std::string> dependencies() const;

 private:
  static bool has(const std::set<FileId>& ids, const fs::path& path);

  std::vector<fs::path> read_;
  std::vector<fs::path> missed_;
  std::vector<fs::path> folders_;
  std::set<FileId> file_ids_;
  std::set<FileId> folder_ids_;
};

}  // namespace shadergen::tool
