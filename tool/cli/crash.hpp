#pragma once

#include <string_view>

// The shader toolchain is built without exceptions and can overflow its stack, so there is no
// unwinding from its worst faults. These end the program with a message that names the variant.
namespace shadergen::cli {

void report_crashes();

// Says what the calling thread is compiling. An empty `variant` means that it has finished.
void note_compiling(std::string_view file, std::string_view variant);

}  // namespace shadergen::cli
