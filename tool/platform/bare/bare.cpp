#include "platform/bare/bare.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace shadergen::tool {

void append_to_file(const std::string& path, std::string_view bytes) {
  constexpr mode_t kReadAndWrite = 0666;
  const int file = open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, kReadAndWrite);
  int error = file < 0 ? errno : 0;
  // O_APPEND alone is not enough on a network's file system.
  if (file >= 0) flock(file, LOCK_EX);
  while (error == 0 && !bytes.empty()) {
    const ssize_t written = write(file, bytes.data(), bytes.size());
    if (written >= 0) bytes.remove_prefix(static_cast<size_t>(written));
    if (written < 0 && errno != EINTR) error = errno;
  }
  if (file >= 0 && close(file) != 0 && error == 0) error = errno;
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot write " + path);
}

void become(char* const* command, const char* variable, const std::string& value) {
  if (setenv(variable, value.c_str(), 1) == 0) execvp(command[0], command);
  const int error = errno;
  throw std::system_error(error, std::generic_category(),
                          "cannot start " + std::string(command[0]));
}

}  // namespace shadergen::tool
