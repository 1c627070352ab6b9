#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/diagnostic.hpp"
#include "base/hash.hpp"
#include "base/memo.hpp"
#include "platform/files.hpp"

namespace shadergen::tool {

// What a path held when it was looked at.
struct Snapshot {
  std::string path;
  bool is_folder = false;
  Hash contents;  // zero for a file that was not there

  bool still_holds() const;
};

// The specs, shaders and headers under a folder, and the folders that were searched for them.
struct Listing {
  std::vector<fs::path> files;
  std::vector<fs::path> folders;
};

Listing list_folder(const fs::path& folder);

// Drops "." and doubled separators. ".." stays, because what it means depends on links.
std::string tidy(const fs::path& path);

// The only way in for input. It reads each path once, so that a build sees one state of a file,
// and remembers all that it saw, so that the next build can tell whether anything changed.
class Workspace {
 public:
  // Edits each text as it is read.
  std::function<void(Source&)> rewrite;

  // Stands in for a file. Only before the first look-up.
  void supply(const fs::path& path, std::string text);

  // Null if there is no such file. One that cannot be read throws Error, and is still remembered.
  const Source* find(const fs::path& path);
  const Source& read(const fs::path& path);
  const Listing& scan(const fs::path& folder);
  // The YAML files in `folder` itself.
  const Listing& yaml_files_in(const fs::path& folder);

  // Sorted, and only for when no thread is reading.
  std::vector<Snapshot> snapshots() const;

 private:
  struct File {
    std::optional<Source> source;
    Hash contents;
    Diagnostics faults;  // why a file that is there has no source
  };

  std::map<std::string, std::string> supplied_;
  Memo<std::string, File> files_;
  Memo<std::string, Listing> listings_;
};

}  // namespace shadergen::tool
