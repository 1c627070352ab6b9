#pragma once

#include <sys/stat.h>

#include <cerrno>
#include <ctime>
#include <system_error>

namespace shadergen::tool::posix {

inline std::error_code last_error() { return {errno, std::generic_category()}; }

// Calls again after a signal.
auto retrying(const auto& call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

timespec modification_time(const struct stat& status);

}  // namespace shadergen::tool::posix
