#include "platform/bare/file_system.hpp"

#include <tuple>

namespace shadergen::tool {

bool file_exists(const fs::path& path) { return status_of(path).type == FileType::file; }

bool folder_exists(const fs::path& path) { return status_of(path).type == FileType::folder; }

std::optional<FileId> file_id(const fs::path& path) {
  const FileStatus status = status_of(path);
  return status.type != FileType::missing ? std::optional(status.id) : std::nullopt;
}

fs::path follow_links(fs::path path) {
  constexpr int kMostLinks = 40;
  for (int i = 0; i < kMostLinks; ++i) {
    const std::optional<fs::path> target = link_target(path);
    if (!target) break;
    path = path.parent_path() / *target;
  }
  return path;
}

void remove_folder(const fs::path& folder) {
  std::error_code ignored;
  for (const FolderEntry& entry : folder_entries(folder, ignored)) {
    if (entry.is_folder && link_status_of(entry.path).type == FileType::folder) {
      remove_folder(entry.path);
    } else {
      std::ignore = remove_file(entry.path);
    }
  }
  remove_empty_folder(folder);
}

}  // namespace shadergen::tool
