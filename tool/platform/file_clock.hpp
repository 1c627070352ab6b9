#pragma once

#include "platform/files.hpp"

namespace shadergen::tool {

// Older than any file saved from now on.
FileTime moment_before_now();
// The same, and no older than any file saved so far. Waits for the clock to tick.
FileTime moment_between_writes();

}  // namespace shadergen::tool
