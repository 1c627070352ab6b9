#pragma once

#include <array>
#include <string>
#include <vector>

#include "platform/bare/windows/win32.hpp"

namespace shadergen::tool::win32 {

// In quotes, such that a program's C library reads it back as one argument.
std::string quoted_argument(std::string_view word);

struct Startup {
  std::vector<std::string> command;
  std::vector<std::pair<std::string, std::string>> environment;  // added to this process's
  std::array<HANDLE, 3> streams{GetStdHandle(STD_INPUT_HANDLE), GetStdHandle(STD_OUTPUT_HANDLE),
                                GetStdHandle(STD_ERROR_HANDLE)};
  HANDLE job = nullptr;  // for the process to join before it runs
};

// It inherits no handle but its streams. Throws std::system_error.
Handle start_process(const Startup& startup);

// Returns its exit code.
DWORD wait_for(HANDLE process);

// While it lives, Ctrl-C ends only the other processes on the console.
class IgnoreInterrupts {
 public:
  IgnoreInterrupts();
  ~IgnoreInterrupts();
  IgnoreInterrupts(const IgnoreInterrupts&) = delete;
  IgnoreInterrupts& operator=(const IgnoreInterrupts&) = delete;
};

}  // namespace shadergen::tool::win32
