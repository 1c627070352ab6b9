#include "platform/jobserver.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string>

#include "base/text.hpp"

namespace shadergen::tool {
namespace {

// Our own, non-blocking way into the jobserver's pipe, or -1.
int open_jobserver() {
  constexpr std::string_view kOption = "--jobserver-auth=";
  const char* const variable = std::getenv("MAKEFLAGS");
  const std::string_view flags = variable != nullptr ? variable : "";
  const size_t at = flags.rfind(kOption);
  if (at == std::string_view::npos) return -1;
  const std::string_view auth = split(flags.substr(at + kOption.size()), " ")[0];
  // An inherited descriptor is opened anew: its blocking mode is shared with Make.
  const std::string path = auth.starts_with("fifo:")
                               ? std::string(auth.substr(5))
                               : "/proc/self/fd/" + std::string(split(auth, ",")[0]);
  // Make closes the descriptors for a rule that is not marked recursive, but leaves the flag.
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISFIFO(status.st_mode)) return -1;
  return open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC);
}

}  // namespace

void with_job_slot(const std::function<bool()>& still_wanted, const std::function<void()>& work) {
  static const int server = open_jobserver();
  if (server < 0) return work();
  while (still_wanted()) {
    char token = 0;
    if (read(server, &token, 1) == 1) {
      work();
      while (write(server, &token, 1) < 0 && errno == EINTR) {
      }
      return;
    }
    pollfd readable{.fd = server, .events = POLLIN};
    poll(&readable, 1, 2);
  }
}

}  // namespace shadergen::tool
