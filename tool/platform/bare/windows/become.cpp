#include "platform/bare/become.hpp"

#include <cstdlib>

#include "platform/bare/windows/start_process.hpp"

namespace shadergen::tool {

// Windows cannot replace a process, so this one stays to pass on the exit code.
void become(char* const* command, const char* variable, const std::string& value) {
  win32::Startup startup{.environment = {{variable, value}}};
  for (; *command != nullptr; ++command) startup.command.emplace_back(*command);
  const win32::IgnoreInterrupts for_the_command;
  std::exit(static_cast<int>(win32::wait_for(win32::start_process(startup).get())));
}

}  // namespace shadergen::tool
