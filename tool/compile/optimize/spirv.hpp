#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/diagnostic.hpp"
#include "toolchain/options.hpp"

// What happens to a module after either front end.
namespace shadergen::tool {

// The validator's complaint, placed by the module's debug lines if it has any.
std::optional<Diagnostic> validate(const Words& module, const CompileOptions& options);

struct Optimized {
  Words spirv;  // valid
  // If not empty, says why `spirv` is the module as it came, or why it may give wrong results.
  std::string warning;
};

// Nothing if `module` is invalid.
std::optional<Optimized> optimize(const Words& module, const CompileOptions& options);

std::string disassemble(const Words& module);
// "OpLoad" for 61.
std::string opcode_name(uint32_t opcode);

// Where a line of a file that the module names was written.
using LineOrigin = std::function<Position(std::string_view file, uint32_t line)>;

// Points the module's debug lines at those places, and embeds their files in place of its own.
Words relocate_lines(const Words& module, const LineOrigin& origin_of);

}  // namespace shadergen::tool
