#pragma once

#include "platform/files.hpp"

namespace shadergen::tool {

// Older than any file saved from now on.
fs::file_time_type moment_before_now();
// The same, and no older than any file saved so far. Waits for the clock to tick.
fs::file_time_type moment_between_writes();

}  // namespace shadergen::tool
