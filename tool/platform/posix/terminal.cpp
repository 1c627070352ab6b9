#include "platform/terminal.hpp"

#include <unistd.h>

#include <cstdlib>
#include <string_view>

namespace shadergen::tool {

bool stderr_is_terminal() {
  const char* kind = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

bool write_to_stream(std::FILE* stream, std::string_view text) {
  return (text.empty() || std::fwrite(text.data(), text.size(), 1, stream) == 1) &&
         std::fflush(stream) == 0;
}

}  // namespace shadergen::tool
