#include "platform/bare/file_system.hpp"
#include "platform/bare/posix/posix.hpp"

namespace shadergen::tool {

timespec posix::modification_time(const struct stat& status) { return status.st_mtim; }

fs::path name_on_disk(const fs::path& path) { return path.filename(); }

}  // namespace shadergen::tool
