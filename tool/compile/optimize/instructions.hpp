#pragma once

#include <span>
#include <spirv/unified1/spirv.hpp11>

#include "toolchain/options.hpp"

namespace shadergen::tool {

inline constexpr size_t kHeaderWords = 5;
inline constexpr size_t kIdBoundWord = 3;

// Calls visit(opcode, words) for each instruction of a module from one of our front ends.
template <typename Visit>
void for_each_instruction(const Words& module, const Visit& visit) {
  for (size_t at = kHeaderWords; at < module.size(); at += module[at] >> spv::WordCountShift) {
    visit(static_cast<spv::Op>(module[at] & spv::OpCodeMask),
          std::span(module).subspan(at, module[at] >> spv::WordCountShift));
  }
}

inline std::string_view literal_string(std::span<const uint32_t> words) {
  return reinterpret_cast<const char*>(words.data());
}

inline bool asks_to_unroll(std::span<const uint32_t> loop_merge) {
  return (loop_merge[3] & static_cast<uint32_t>(spv::LoopControlMask::Unroll)) != 0;
}

}  // namespace shadergen::tool
