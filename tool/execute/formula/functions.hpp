// The functions and operators of formulas.
#pragma once

#include <span>

#include "execute/formula/numeric.hpp"

namespace shadergen::tool::formula {

std::span<const MathFunction> math_functions();
// Null if there is none of that name.
const MathFunction* find_function(std::string_view name);
// Throws an Error for an operator that such operands do not have. `+`, `-` and `*` are not here.
const MathFunction& function_for(lang::Operator op, bool on_integers);

// Throws an Error for an integer that a double may have rounded.
double exact_integer(double value);

// For the spec's other expressions: the functions that Python has only in `math`, `ceil_div`, `pi`,
// `inf` and `nan`.
lang::Bindings math_names();

}  // namespace shadergen::tool::formula
