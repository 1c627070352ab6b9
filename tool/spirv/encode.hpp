#pragma once

#include <string_view>

#include "spirv/instruction.hpp"

// Writes instructions in the order given, for code that copies a module with changes. To make a
// new module, use a Builder.
namespace shadergen::tool::spirv {

// A module with no instructions yet.
Words encode(const Header& header);

// `first` and `rest` together are all that follows the opcode.
void append(Words& out, Op op, WordSpan first = {}, WordSpan rest = {});
void append_with_text(Words& out, Op op, WordSpan before, std::string_view text,
                      WordSpan after = {});

// Puts an instruction of the same length in place of `old`, which points into `module`.
void overwrite(Words& module, Instruction old, Op op, WordSpan first, WordSpan rest = {});

inline void append(Words& out, Instruction copied) {
  out.insert(out.end(), copied.words().begin(), copied.words().end());
}

}  // namespace shadergen::tool::spirv
