#include "platform/folders.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/diagnostic.hpp"

namespace shadergen::tool {

FolderLock::FolderLock(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail(Location{folder.string()}, "cannot make the folder: {}", error.message());
  descriptor_ = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  // Where the file system has no locks, each file is still replaced whole.
  if (descriptor_ >= 0) flock(descriptor_, LOCK_EX);
}

FolderLock::~FolderLock() {
  if (descriptor_ >= 0) close(descriptor_);
}

TemporaryFolder::TemporaryFolder() {
  std::error_code error;
  const fs::path parent = fs::temp_directory_path(error);
  if (!error) path_ = fs::absolute(parent / ("shadergen-" + unique_name()), error);
  if (!error && mkdir(path_.c_str(), S_IRWXU) != 0) error = {errno, std::generic_category()};
  if (error) fail(Location{}, "cannot make a temporary folder: {}", error.message());
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

bool remove_empty_folder(const fs::path& folder) { return rmdir(folder.c_str()) == 0; }

}  // namespace shadergen::tool
