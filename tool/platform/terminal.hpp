#pragma once

#include <cstdio>
#include <string_view>

namespace shadergen::tool {

// Whether stderr is a terminal that takes escape sequences.
bool stderr_is_terminal();

// A file or a pipe gets the very bytes, and a terminal shows them as UTF-8.
// False, with errno set, if they cannot be written.
bool write_to_stream(std::FILE* stream, std::string_view text);

}  // namespace shadergen::tool
