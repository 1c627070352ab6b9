#include "spirv/encode.hpp"

namespace shadergen::tool::spirv {
namespace {

uint32_t first_word(Op op, size_t length) { return word(length) << kWordCountShift | word(op); }

}  // namespace

Words encode(const Header& header) {
  return {header.magic_number, header.version, header.generator, header.bound, header.schema};
}

void append(Words& out, Op op, WordSpan first, WordSpan rest) {
  out.push_back(first_word(op, 1 + first.size() + rest.size()));
  for (const uint32_t operand : first) out.push_back(operand);
  for (const uint32_t operand : rest) out.push_back(operand);
}

void append_with_text(Words& out, Op op, WordSpan before, std::string_view text, WordSpan after) {
  const size_t start = out.size();
  append(out, op, before);
  const size_t text_start = out.size();
  out.resize(text_start + text.size() / 4 + 1);  // with at least one NUL
  std::ranges::copy(text, reinterpret_cast<char*>(&out[text_start]));
  out.insert(out.end(), after.begin(), after.end());
  out[start] = first_word(op, out.size() - start);
}

void overwrite(Words& module, Instruction old, Op op, WordSpan first, WordSpan rest) {
  Words replacement;
  append(replacement, op, first, rest);
  std::ranges::copy(replacement, module.begin() + (old.words().data() - module.data()));
}

}  // namespace shadergen::tool::spirv
