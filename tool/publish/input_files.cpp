#include "publish/input_files.hpp"

namespace shadergen::tool {
namespace {

std::string nearest_folder(const fs::path& path) {
  fs::path folder = path.parent_path();
  while (folder.has_relative_path() && !folder_exists(folder)) {
    folder = folder.parent_path();
  }
  return folder.empty() ? "." : tidy(folder);
}

// A build system sees the date of what a link leads to. Only the folder that holds the link shows
// that it was pointed elsewhere.
class LinkFolders {
 public:
  explicit LinkFolders(std::set<std::string>& found) : found_(found) {}

  void add(const fs::path& path, int depth = 0) {
    constexpr int kMostLinks = 40;
    for (fs::path part = path; part.has_relative_path() && seen_.insert(path_text(part)).second;
         part = part.parent_path()) {
      const std::optional<fs::path> target = link_target(part);
      if (!target || depth == kMostLinks) continue;
      found_.insert(nearest_folder(part));
      const fs::path next = part.parent_path() / *target;
      if (!folder_exists(next)) found_.insert(nearest_folder(next));
      add(next, depth + 1);
    }
  }

 private:
  std::set<std::string>& found_;
  std::set<std::string> seen_;
};

void add_id(const fs::path& path, std::set<FileId>& ids) {
  if (const auto id = file_id(path)) ids.insert(*id);
}

}  // namespace

InputFiles::InputFiles(const std::vector<Snapshot>& snapshots) {
  for (const Snapshot& seen : snapshots) {
    if (!seen.is_folder) {
      (seen.contents == Hash{} ? missed_ : read_).emplace_back(seen.path);
      continue;
    }
    const Listing listing = list_folder(seen.path);
    for (const fs::path& file : listing.files) add_id(file, file_ids_);
    folders_.insert(folders_.end(), listing.folders.begin(), listing.folders.end());
  }
  for (const fs::path& file : read_) add_id(file, file_ids_);
  for (const fs::path& folder : folders_) add_id(folder, folder_ids_);
}

bool InputFiles::has(const std::set<FileId>& ids, const fs::path& path) {
  const auto id = file_id(path);
  return id && ids.contains(*id);
}

std::set<std::string> InputFiles::dependencies() const {
  std::set<std::string> paths;
  const auto working_folder = file_id(".");
  for (const fs::path& file : read_) {
    paths.insert(path_text(file));
    // Its folder shows that an older file was moved over it. The working folder changes too often.
    const std::string folder = nearest_folder(file);
    if (!paths.contains(folder) && file_id(folder) != working_folder) paths.insert(folder);
  }
  for (const fs::path& file : missed_) paths.insert(nearest_folder(file));
  for (const fs::path& folder : folders_) paths.insert(tidy(folder));
  LinkFolders links(paths);
  for (const auto* some : {&read_, &missed_, &folders_}) {
    for (const fs::path& path : *some) links.add(path);
  }
  return paths;
}

}  // namespace shadergen::tool
