#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.hpp"
#include "platform/bare/posix/posix.hpp"
#include "platform/system.hpp"

namespace shadergen::tool::os {

std::optional<intptr_t> open_jobserver(std::string_view auth) {
  // An inherited descriptor is opened anew: its blocking mode is shared with Make. Only Linux can.
  const std::string path = auth.starts_with("fifo:")
                               ? std::string(auth.substr(5))
                               : "/proc/self/fd/" + std::string(split(auth, ",")[0]);
  // Make closes the descriptors for a rule that is not marked recursive, but leaves the flag.
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISFIFO(status.st_mode)) return std::nullopt;
  const int pipe = open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC);
  return pipe >= 0 ? std::optional<intptr_t>(pipe) : std::nullopt;
}

Held try_take_job_slot(intptr_t server, std::chrono::milliseconds patience) {
  const int pipe = static_cast<int>(server);
  if (char token = 0; read(pipe, &token, 1) == 1) {
    return held_until([=] { posix::retrying([&] { return write(pipe, &token, 1); }); });
  }
  pollfd readable{.fd = pipe, .events = POLLIN};
  poll(&readable, 1, static_cast<int>(patience.count()));
  return nullptr;
}

}  // namespace shadergen::tool::os
