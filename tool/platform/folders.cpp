#include "platform/folders.hpp"

#include "base/diagnostic.hpp"
#include "platform/system.hpp"

namespace shadergen::tool {

FolderLock::FolderLock(const fs::path& folder) {
  if (const std::error_code error = make_folders(folder)) {
    fail(Location{path_text(folder)}, "cannot make the folder: {}", error.message());
  }
  // Where the file system has no locks, each file is still replaced whole.
  lock_ = os::lock_folder(folder);
}

TemporaryFolder::TemporaryFolder() {
  std::error_code error;
  const fs::path parent = fs::temp_directory_path(error);
  if (!error) path_ = fs::absolute(parent / ("shadergen-" + unique_name()), error);
  if (!error) error = make_private_folder(path_);
  if (error) fail(Location{}, "cannot make a temporary folder: {}", error.message());
}

TemporaryFolder::~TemporaryFolder() { remove_folder(path_); }

}  // namespace shadergen::tool
