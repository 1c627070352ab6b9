#pragma once

#include <string_view>

// The shader toolchain is built without exceptions and can overflow its stack or run for ever,
// so there is no unwinding from its worst faults. These end the program with a message that names
// the variant.
namespace shadergen::cli {

void report_crashes();

// On the CPU time, in seconds, that the GLSL compiler spends on one kernel.
inline constexpr unsigned kDefaultTimeLimit = 10;
void set_time_limit(unsigned seconds);

// Says what the calling thread is compiling. An empty `variant` means that it has finished.
void note_compiling(std::string_view file, std::string_view variant);

}  // namespace shadergen::cli
