#include "platform/terminal.hpp"

#include <unistd.h>

#include <cstdlib>
#include <string_view>

namespace shadergen::tool {

bool stderr_is_terminal() {
  const char* kind = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

}  // namespace shadergen::tool
