#include "compile/optimize/disassemble.hpp"

#include <spirv-tools/libspirv.hpp>

#include "base/diagnostic.hpp"

namespace shadergen::tool {

std::string disassemble(const Words& module) {
  std::string text;
  const uint32_t style =
      SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES | SPV_BINARY_TO_TEXT_OPTION_INDENT;
  if (!spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_6).Disassemble(module, &text, style)) {
    fail(Location{}, "cannot disassemble the module");
  }
  return text;
}

std::string opcode_name(uint32_t opcode) { return std::string("Op") + spvOpcodeString(opcode); }

}  // namespace shadergen::tool
