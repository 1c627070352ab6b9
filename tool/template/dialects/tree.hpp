#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/source.hpp"
#include "template/lang/expression.hpp"

// What every dialect's parser makes.
namespace shadergen::tool::dialect {

struct TreeNode;
using Block = std::vector<TreeNode>;

struct TreeNode {
  // Beside each kind, what its `exprs` are.
  enum class Kind {
    text,
    output,    // the value
    evaluate,  // the value, which is dropped
    assign,    // the targets, then the value
    assign_global,
    declare,   // names that are undefined until the block sets them
    check,     // the condition, and perhaps a message
    raise,     // the exception's arguments; `text` is its type
    branch,    // a condition for each block, but for the `else`
    for_each,  // the target, the items, and perhaps a filter; the blocks are body and `else`
    repeat,    // the condition
    break_loop,
    continue_loop,
    with,      // targets and values in turn
    capture,   // what becomes of the block's text, named kCaptured; perhaps a target for that
    macro,     // its parameters, each a name or a keyword with its default
    function,  // the same; it writes where it is called, and gives what it returns
    return_from_function,  // perhaps the value
    call,     // the parameters of the block, then a call that passes it on as kCaptured
    include,  // the name, or a list of names
    import,   // the file's name, then a name for all of it or a keyword for each name taken
  };

  Kind kind = Kind::text;
  Position where;
  std::string_view text;  // or a macro's name
  std::vector<lang::Expr> exprs;
  std::vector<Block> blocks;
  bool optional = false;     // an include whose file may be missing
  bool with_context = true;  // an include or import sees the variables around it
  bool open_ended = false;   // a loop needs `loop`; a macro takes any further arguments
};

// No template can spell this name.
inline constexpr std::string_view kCaptured = " text";

}  // namespace shadergen::tool::dialect
