#pragma once

#include <string>

namespace shadergen::tool {

// Runs `command`, which ends with a null, in this program's place and with one more variable.
// Throws std::system_error if it cannot.
[[noreturn]] void become(char* const* command, const char* variable, const std::string& value);

}  // namespace shadergen::tool
