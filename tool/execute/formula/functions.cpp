#include "execute/formula/functions.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "template/lang/builtins.hpp"
#include "template/lang/fault.hpp"

namespace shadergen::tool::formula {
namespace {

using lang::fault;
using enum ResultType;

int64_t bits(double value) { return static_cast<int64_t>(exact_integer(value)); }
double number(std::integral auto value) { return static_cast<double>(value); }

double divisor(double value) {
  if (value == 0) fault("an integer is divided by zero");
  return value;
}

double shift(double count) {
  if (count < 0 || count > 64) fault("a shift by {} bits is out of range", count);
  return std::exp2(std::trunc(count));
}

double modulo(double a, double b) {
  const double rest = std::fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

template <typename Narrow>
double from_bits(double value, double /*unused*/) {
  return std::bit_cast<Narrow>(static_cast<uint16_t>(bits(value)));
}

// A NaN wins, as in NumPy.
double least(double a, double b) { return a < b || std::isnan(a) ? a : b; }
double greatest(double a, double b) { return a > b || std::isnan(a) ? a : b; }

constexpr double kNearZero = 4e-6;  // Vulkan bounds only the absolute error of these functions

// clang-format off
#define SHADERGEN_UNARY(expression) 1, [](double x, double) -> double { return expression; }
#define SHADERGEN_BINARY(expression) 2, [](double a, double b) -> double { return expression; }
constexpr MathFunction kFunctions[] = {
    {"abs", SHADERGEN_UNARY(std::abs(x)), as_operands},
    {"sign", SHADERGEN_UNARY(x == 0 ? 0 : std::copysign(1, x)), as_operands},
    {"min", 2, least, as_operands},
    {"max", 2, greatest, as_operands},
    {"floor", SHADERGEN_UNARY(std::floor(x)), integer},
    {"ceil", SHADERGEN_UNARY(std::ceil(x)), integer},
    {"trunc", SHADERGEN_UNARY(std::trunc(x)), integer},
    {"int", SHADERGEN_UNARY(std::trunc(x)), integer},
    {"round", SHADERGEN_UNARY(std::nearbyint(x)), integer},
    {"ceil_div", SHADERGEN_BINARY(std::ceil(a / divisor(b))), integer},
    {"bool", SHADERGEN_UNARY(number(x != 0)), integer},
    {"isnan", SHADERGEN_UNARY(number(std::isnan(x))), integer},
    {"isinf", SHADERGEN_UNARY(number(std::isinf(x))), integer},
    {"float", SHADERGEN_UNARY(x)},
    {"sqrt", SHADERGEN_UNARY(std::sqrt(x))},
    {"rsqrt", SHADERGEN_UNARY(1 / std::sqrt(x))},
    {"pow", SHADERGEN_BINARY(std::pow(a, b))},
    {"fmod", SHADERGEN_BINARY(std::fmod(a, b)), as_operands},
    {"exp", SHADERGEN_UNARY(std::exp(x))},
    {"exp2", SHADERGEN_UNARY(std::exp2(x))},
    {"sigmoid", SHADERGEN_UNARY(1 / (1 + std::exp(-x)))},
    {"cosh", SHADERGEN_UNARY(std::cosh(x))},
    {"log", SHADERGEN_UNARY(std::log(x)), real, kNearZero},
    {"log2", SHADERGEN_UNARY(std::log2(x)), real, kNearZero},
    {"log10", SHADERGEN_UNARY(std::log10(x)), real, kNearZero},
    {"sin", SHADERGEN_UNARY(std::sin(x)), real, kNearZero},
    {"cos", SHADERGEN_UNARY(std::cos(x)), real, kNearZero},
    {"tan", SHADERGEN_UNARY(std::tan(x)), real, kNearZero},
    {"sinh", SHADERGEN_UNARY(std::sinh(x)), real, kNearZero},
    {"tanh", SHADERGEN_UNARY(std::tanh(x)), real, kNearZero},
    {"erf", SHADERGEN_UNARY(std::erf(x)), real, kNearZero},
    {"atan", SHADERGEN_UNARY(std::atan(x)), real, 2e-5},
    {"atan2", SHADERGEN_BINARY(std::atan2(a, b)), real, 2e-5},
    {"asin", SHADERGEN_UNARY(std::asin(x)), real, 4e-4},
    {"acos", SHADERGEN_UNARY(std::acos(x)), real, 4e-4},
    {"to_f16", SHADERGEN_UNARY(Half(static_cast<float>(x)))},
    {"to_bf16", SHADERGEN_UNARY(BFloat16(static_cast<float>(x)))},
    {"to_f32", SHADERGEN_UNARY(static_cast<float>(x))},
    {"f16_bits", SHADERGEN_UNARY(Half(static_cast<float>(x)).bits), integer},
    {"bf16_bits", SHADERGEN_UNARY(BFloat16(static_cast<float>(x)).bits), integer},
    {"f32_bits", SHADERGEN_UNARY(std::bit_cast<uint32_t>(static_cast<float>(x))), integer},
    {"f16_from_bits", 1, from_bits<Half>},
    {"bf16_from_bits", 1, from_bits<BFloat16>},
    {"f32_from_bits", SHADERGEN_UNARY(std::bit_cast<float>(static_cast<uint32_t>(bits(x))))},
};

// By their spelling. For integers, the first table goes before the second.
constexpr MathFunction kIntegerOperators[] = {
    {"//", SHADERGEN_BINARY(std::floor(a / divisor(b))), integer},
    {"%", SHADERGEN_BINARY(modulo(a, divisor(b))), integer},
    {"**", SHADERGEN_BINARY(std::pow(a, b)), integer},
    {"<<", SHADERGEN_BINARY(exact_integer(a * shift(b))), integer},
    {">>", SHADERGEN_BINARY(std::floor(a / shift(b))), integer},
    {"&", SHADERGEN_BINARY(number(bits(a) & bits(b))), integer},
    {"|", SHADERGEN_BINARY(number(bits(a) | bits(b))), integer},
    {"^", SHADERGEN_BINARY(number(bits(a) ^ bits(b))), integer},
};
constexpr MathFunction kOperators[] = {
    {"/", SHADERGEN_BINARY(a / b)},
    {"//", SHADERGEN_BINARY(std::floor(a / b))},
    {"%", 2, modulo},
    {"**", SHADERGEN_BINARY(std::pow(a, b))},
    {"==", SHADERGEN_BINARY(number(a == b)), integer},
    {"!=", SHADERGEN_BINARY(number(a != b)), integer},
    {"<", SHADERGEN_BINARY(number(a < b)), integer},
    {"<=", SHADERGEN_BINARY(number(a <= b)), integer},
    {">", SHADERGEN_BINARY(number(a > b)), integer},
    {">=", SHADERGEN_BINARY(number(a >= b)), integer},
};
#undef SHADERGEN_UNARY
#undef SHADERGEN_BINARY
// clang-format on

const MathFunction* find_in(std::span<const MathFunction> table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &MathFunction::name);
  return found != table.end() ? &*found : nullptr;
}

lang::Value call_on_values(const MathFunction& function, const lang::Items& given) {
  if (given.size() != function.arity)
    fault("{} takes {}", function.name, function.arity == 1 ? "one number" : "two numbers");
  const double result = function.body(given[0].real(), given.back().real());
  return function.result == integer ? lang::Value(lang::to_integer(result)) : result;
}

}  // namespace

double exact_integer(double value) {
  if (std::abs(value) <= 0x1p53) return value;
  fault("the integer {:.0f} is past 2 ** 53, up to which a formula's are exact", value);
}

std::span<const MathFunction> math_functions() { return kFunctions; }
const MathFunction* find_function(std::string_view name) { return find_in(kFunctions, name); }

const MathFunction& function_for(lang::Operator op, bool on_integers) {
  const MathFunction* for_integers = find_in(kIntegerOperators, spelling(op));
  if (on_integers && for_integers != nullptr) return *for_integers;
  if (const MathFunction* found = find_in(kOperators, spelling(op))) return *found;
  fault("'{}' {}", spelling(op),
        for_integers != nullptr ? "needs integers" : "cannot be used on an element or an index");
}

lang::Bindings math_names() {
  lang::Bindings names{{"pi", std::numbers::pi}, {"inf", HUGE_VAL}, {"nan", std::nan("")}};
  for (const MathFunction& function : kFunctions) {
    if (find(lang::python_functions(), function.name) != nullptr) continue;
    names.emplace_back(function.name, lang::Value::function([&](const lang::Arguments& given) {
                         return call_on_values(function, given.positional);
                       }));
  }
  return names;
}

}  // namespace shadergen::tool::formula
