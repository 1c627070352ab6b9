#pragma once

#include <optional>
#include <string_view>

#include "template/lang/value.hpp"

// Python's operators, on 64-bit integers: a result that does not fit is a fault.
namespace shadergen::tool::lang {

enum class Operator {
  add,
  subtract,
  multiply,
  divide,
  floor_divide,
  remainder,
  power,
  shift_left,
  shift_right,
  bit_and,
  bit_or,
  bit_xor,
  concatenate,
  equal,
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,
  in,
  not_in,
  is,
  is_not,
  add_in_place,
};

std::string_view spelling(Operator op);

Value apply(Operator op, const Value& left, const Value& right);
// `sign` is '-', '+' or '~'.
Value apply_sign(char sign, const Value& operand);

bool equal(const Value& left, const Value& right);
bool identical(const Value& left, const Value& right);
bool less(const Value& left, const Value& right);

// Undefined if there is no such element.
Value element_at(const Value& container, const Value& index);
void set_element(const Value& container, const Value& index, Value element);
// A bound that is None is left out.
Value slice(const Value& container, const Value& start, const Value& stop, const Value& step);

// Rounds towards zero.
int64_t to_integer(double number);

}  // namespace shadergen::tool::lang
