// System calls for a program that must start at once, and so links no library but the standard one.
// They throw std::system_error.
#pragma once

#include <string>
#include <string_view>

namespace shadergen::tool {

// Makes the file if it is missing. Any number of processes may append at once: each one's bytes
// stay together.
void append_to_file(const std::string& path, std::string_view bytes);

// Runs `command`, which ends with a null, in this program's place and with one more variable.
[[noreturn]] void become(char* const* command, const char* variable, const std::string& value);

}  // namespace shadergen::tool
