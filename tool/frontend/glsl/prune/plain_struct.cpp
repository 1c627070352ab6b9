#include "frontend/glsl/prune/plain_struct.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace shadergen::tool::prune {
namespace {

bool is_number_type(std::string_view name) {
  constexpr std::array<std::string_view, 28> kTypes{
      "float",    "int",     "uint",    "bool",     "double",  "float16_t", "float32_t",
      "int8_t",   "uint8_t", "int16_t", "uint16_t", "int32_t", "uint32_t",  "int64_t",
      "uint64_t", "vec",     "ivec",    "uvec",     "mat",     "f16vec",    "f32vec",
      "i8vec",    "u8vec",   "i16vec",  "u16vec",   "i32vec",  "u32vec",    "bvec"};
  if (name.back() >= '2' && name.back() <= '4') name.remove_suffix(1);
  return std::ranges::count(kTypes, name) != 0;
}

bool add_size_macro(std::string_view name, const Macros& macros, std::string& definitions,
                    int& steps) {
  const auto found = macros.find(name);
  if (found == macros.end() || found->second.uncertain || --steps < 0) return false;
  const Segment* definition = found->second.definition;
  if (definition == nullptr || definition->function_like) return false;
  definitions += definition->text;
  return std::ranges::all_of(definition->tokens, [&](std::string_view token) {
    if (is_identifier(token)) return add_size_macro(token, macros, definitions, steps);
    return is_digit(token[0]) || token.find_first_not_of("()+-*/<>") == std::string_view::npos;
  });
}

}  // namespace

bool is_plain_struct(std::span<const std::string_view> tokens) {
  if (tokens.size() < 8 || !is_identifier(tokens[1]) || tokens[2] != "{") return false;
  auto at = tokens.begin() + 3;
  const auto end = tokens.end() - 2;
  while (end - at >= 3 && is_number_type(at[0]) && is_identifier(at[1])) {
    at += 2;
    if (*at == "[") at = std::min(std::find(at, end, "]") + 1, end);
    if (at == end || *at++ != ";") return false;
  }
  return at == end && end[0] == "}" && end[1] == ";";
}

bool add_struct_macros(std::span<const std::string_view> tokens, const Macros& macros,
                       std::string& definitions) {
  int steps = 100;
  bool in_size = false;
  return std::ranges::all_of(tokens, [&](std::string_view token) {
    if (token == "[" || token == "]") in_size = token == "[";
    if (is_digit(token[0]) || !is_word_char(token[0])) return true;
    return in_size ? add_size_macro(token, macros, definitions, steps)
                   : !macros.contains(token) && !is_reserved(token);
  });
}

}  // namespace shadergen::tool::prune
