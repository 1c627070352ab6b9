#include <sys/attr.h>
#include <unistd.h>

#include <array>
#include <climits>

#include "platform/bare/file_system.hpp"
#include "platform/bare/posix/posix.hpp"

namespace shadergen::tool {

timespec posix::modification_time(const struct stat& status) { return status.st_mtimespec; }

fs::path name_on_disk(const fs::path& path) {
  attrlist wanted{.bitmapcount = ATTR_BIT_MAP_COUNT, .commonattr = ATTR_CMN_NAME};
  struct {
    uint32_t length;
    attrreference_t name;
    std::array<char, 3 * NAME_MAX + 1> text;  // the limit is in UTF-16 units
  } reply{};
  if (getattrlist(path.c_str(), &wanted, &reply, sizeof reply, FSOPT_NOFOLLOW) != 0) {
    return path.filename();
  }
  return reinterpret_cast<const char*>(&reply.name) + reply.name.attr_dataoffset;
}

}  // namespace shadergen::tool
