#include "frontend/glsl/narrow_constants.hpp"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "spirv/module.hpp"

namespace shadergen::tool {
namespace {

void add_bits(const spirv::Module& module, spirv::Instruction constant, Words& to) {
  for (const uint32_t word : constant.operands()) {
    constant.op() == spirv::Op::OpConstant ? to.push_back(word)
                                           : add_bits(module, module[word], to);
  }
}

// "vec2" for "f16vec2", and "" for a word that is no narrow type.
std::string wide_type_of(std::string_view word) {
  constexpr std::pair<std::string_view, std::string_view> kTypes[] = {
      {"float16_t", "float"}, {"int16_t", "int"}, {"uint16_t", "uint"}, {"int8_t", "int"},
      {"uint8_t", "uint"},    {"f16vec", "vec"},  {"i16vec", "ivec"},   {"u16vec", "uvec"},
      {"i8vec", "ivec"},      {"u8vec", "uvec"}};
  for (const auto& [narrow, wide] : kTypes) {
    if (!word.starts_with(narrow)) continue;
    const std::string_view count = word.substr(narrow.size());
    if (narrow.ends_with("vec") ? count == "2" || count == "3" || count == "4" : count.empty())
      return std::string(wide) += count;
  }
  return "";
}

}  // namespace

Words converted_constants(spirv::WordSpan module) {
  using enum spirv::Op;
  // glslang declares constants before the code and in order, and most modules need no more than
  // this one pass.
  std::vector<spirv::Id> constants;
  std::optional<spirv::Module> indexed;
  Words bits;
  for (const spirv::Instruction instruction : spirv::Instructions(module)) {
    const spirv::Op op = instruction.op();
    if (op == OpConstant || op == OpConstantComposite) constants.push_back(instruction.result());
    if (op != OpFConvert && op != OpSConvert && op != OpUConvert) continue;
    const spirv::Id operand = instruction.operands().front();
    if (!std::ranges::binary_search(constants, operand)) continue;
    if (!indexed) indexed.emplace(module);
    add_bits(*indexed, (*indexed)[operand], bits);
  }
  return bits;
}

std::string with_wide_constructors(std::string_view text) {
  std::string out;
  std::vector<bool> doubled;  // for each bracket that is open
  std::string wide;           // for the word before, if only white space has come since
  for (size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    const size_t length = std::ranges::find_if_not(rest, is_word_char) - rest.begin();
    const std::string_view token = rest.substr(0, std::max<size_t>(length, 1));
    at += token.size();
    out += token;
    if (token == "(") {
      doubled.push_back(!wide.empty());
      if (!wide.empty()) (out += wide) += '(';
    } else if (token == ")" && !doubled.empty()) {
      if (doubled.back()) out += ')';
      doubled.pop_back();
    }
    if (!is_space(token[0])) wide = wide_type_of(token);
  }
  return out;
}

}  // namespace shadergen::tool
