#pragma once

#include <deque>
#include <string>
#include <unordered_map>

#include "template/dialects/preprocessor/tokens.hpp"

namespace shadergen::tool::preprocessor {

// The macros that are defined, which expand as C's do. Faults are Errors with no location. The text
// of the tokens that it is given must outlive it.
class MacroTable {
 public:
  explicit MacroTable(lang::Budget& budget) : budget_(budget) {}

  // From outside the shader. A `#define` of the name then changes nothing.
  void give(std::string_view name, std::string_view value);
  // `line` is what follows `#define`.
  void define(TokenSpan line);
  void undefine(std::string_view name) { macros_.erase(name); }
  bool has(std::string_view name) const { return macros_.contains(name); }

  // Takes the first token off `rest`, with its arguments if it calls a macro, and gives what they
  // come to.
  Tokens expand_first(TokenSpan& rest);
  // For `#if`, where `defined X` becomes 0 or 1.
  Tokens expand_condition(TokenSpan line);

 private:
  struct Definition {
    Tokens body;
    std::unordered_map<std::string_view, size_t> parameters;
    bool takes_arguments = false;
    bool is_variadic = false;
    bool is_given = false;
    bool is_expanding = false;
  };
  class Input;

  static void read_parameters(TokenSpan& line, Definition& macro);
  void expand_next(Input& input, Tokens& to);
  Tokens expand_all(TokenSpan tokens);
  Token test_defined(Input& input) const;
  static std::vector<Tokens> read_arguments(std::string_view name, const Definition& macro,
                                            Input& input);
  Tokens substitute(const Definition& macro, const std::vector<Tokens>& arguments);
  Token paste(const Token& left, const Token& right);

  lang::Budget& budget_;
  std::unordered_map<std::string_view, Definition> macros_;
  std::deque<std::string> pasted_;
  size_t depth_ = 0;  // of calls within arguments
  bool in_condition_ = false;
};

}  // namespace shadergen::tool::preprocessor
