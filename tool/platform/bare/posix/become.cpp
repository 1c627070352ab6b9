#include "platform/bare/become.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace shadergen::tool {

void become(char* const* command, const char* variable, const std::string& value) {
  if (setenv(variable, value.c_str(), 1) == 0) execvp(command[0], command);
  const int error = errno;
  throw std::system_error(error, std::generic_category(),
                          "cannot start " + std::string(command[0]));
}

}  // namespace shadergen::tool
