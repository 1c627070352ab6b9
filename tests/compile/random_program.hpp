#pragma once

#include <cstdint>
#include <string>

namespace shadergen {

// What a random program's bindings hold, in 32-bit words. `before` and `after` may be one buffer.
inline constexpr uint32_t kProgramThreads = 4;
inline constexpr uint32_t kResultWords = 16 * kProgramThreads;  // binding `y`
inline constexpr uint32_t kUniformWords = 12;                   // binding `u`
inline constexpr uint32_t kRecordWords = 12 * kProgramThreads;  // bindings `before` and `after`

// A GLSL compute shader on integers, whose result the language defines: it ends, stays in bounds,
// reads nothing uninitialised and has no race. It is made of what optimisers get wrong: marked
// loops of every form, side effects in conditions, early exits, `inout` and copies of aggregates.
std::string random_program(uint32_t seed);

// SwiftShader runs SPIRV-Tools' optimiser on every module, so it has the faults that these programs
// look for, even at -O0.
inline constexpr const char* kOptimiserFaults = "miscompiles unrolled loops and copies of buffers";

}  // namespace shadergen
