#pragma once

#include <string>

#include "spirv/words.hpp"

namespace shadergen::tool {

std::string disassemble(const Words& module);
// "OpLoad" for 61.
std::string opcode_name(uint32_t opcode);

}  // namespace shadergen::tool
