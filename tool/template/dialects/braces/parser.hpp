#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "template/dialects/braces/grammar.hpp"
#include "template/dialects/tree.hpp"

namespace shadergen::tool::dialect {

// Where the dialects that are written in braces parse differently.
struct BraceSyntax {
  std::string_view name;  // for messages
  std::span<const std::string_view> tags;
  std::unique_ptr<BraceGrammar> (*grammar)(const Source& source,
                                           std::vector<lang::Token> tokens) = nullptr;
  bool string_escapes = false;     // a backslash in a string
  bool plus_keeps_blanks = false;  // `{%+`
  bool bare_tuples = false;        // `{{ a, b }}`
  bool loop_filters = false;       // `for x in xs if x`
  bool context_clauses = false;    // `with context` and `without context`
  bool sets_only_names = false;    // `set` takes no tuple, attribute or block
  bool named_endmacro = false;     // `endmacro name`
  bool macros_take_any_arguments = false;
  bool loop_reaches_includes = false;  // an included file sees the variable `loop`
  bool imports_drop_blanks = false;    // on both sides of the tag
};

// Throws Error. The tree points into `source`.
Block parse_braces(const Source& source, const BraceSyntax& syntax);

}  // namespace shadergen::tool::dialect
