#pragma once

#include <cstdint>

// Each is at or above the minimum that WGSL asks of an implementation. The depths bound the
// compiler's recursion, and the rest its time and memory or a field of SPIR-V.
namespace shadergen::tool::wgsl::limit {

inline constexpr uint32_t kSourceBytes = 4U << 20;
inline constexpr uint32_t kNameBytes = 1024;
inline constexpr uint32_t kBracketDepth = 128;
inline constexpr uint32_t kExpressionDepth = 512;
inline constexpr uint32_t kBraceDepth = 127;
inline constexpr uint32_t kElseIfDepth = 256;
inline constexpr uint32_t kTypeDepth = 64;
inline constexpr uint64_t kTypeBytes = 0xFFFFFFFF;
inline constexpr uint32_t kMembers = 16383;
inline constexpr uint32_t kParameters = 255;
inline constexpr uint32_t kAttributes = 64;  // on one thing
inline constexpr uint32_t kCaseSelectors = 16383;
inline constexpr uint32_t kArguments = 32767;
inline constexpr uint32_t kArrayElements = 65535;   // outside the storage address space
inline constexpr uint32_t kSizeTableElements = 64;  // of an array that a size is picked from
inline constexpr uint32_t kVariables = 16383;       // at module scope, and in one function
inline constexpr uint32_t kSpirvVariables = 65535;
inline constexpr uint32_t kEntryPoints = 256;
inline constexpr uint32_t kConstantNumbers = 1U << 22;
inline constexpr uint32_t kAnalysisSteps = 1U << 24;
inline constexpr uint32_t kInlinedExpressions = 1U << 19;  // of a compute entry point
inline constexpr uint32_t kInstructions = 1U << 21;        // over all entry points
inline constexpr uint32_t kWarnings = 100;

}  // namespace shadergen::tool::wgsl::limit
