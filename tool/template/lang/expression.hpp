#pragma once

#include <string>
#include <vector>

#include "template/lang/builtins.hpp"
#include "template/lang/operators.hpp"

namespace shadergen::tool::lang {

struct Expr {
  // Beside each kind, what its `operands` are.
  enum class Kind {
    constant,
    name,
    sequence,       // the elements
    dict,           // keys and values in turn
    attribute,      // the subject; `value` is the attribute's name
    index,          // the subject, the index
    slice,          // the subject, start, stop, step
    call,           // the function, then the arguments
    builtin,        // the arguments of `builtin`, a filter or a test
    keyword,        // as an argument: its value; `name` is the keyword
    spread,         // as an argument or element: what to unpack
    sign,           // the operand; `name` is the sign
    binary,         // left, right
    comparison,     // the chain, with `ops` between
    negation,       // the operand
    conjunction,    // left, right
    disjunction,    // left, right
    conditional,    // the test, then the two outcomes
    comprehension,  // a sequence or dict of one entry, then the clauses
    for_clause,     // the target, the items; any other clause is a condition
    format,         // an f-string's field: the value, the format
    join,           // an f-string: its pieces
  };

  Kind kind = Kind::constant;
  Position where;
  Value value;
  std::string name;
  std::vector<Expr> operands;
  std::vector<Operator> ops;
  SequenceKind sequence_kind = SequenceKind::list;
  const Builtin* builtin = nullptr;
  size_t height = 0;
};

}  // namespace shadergen::tool::lang
