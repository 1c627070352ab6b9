#include "execute/formula/numeric.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>

#include "execute/formula/functions.hpp"
#include "template/lang/fault.hpp"

namespace shadergen::tool::formula {
namespace {

using lang::fault;

double square(double x) { return x * x; }

// Exact operands give such a number exactly, in every type of float.
bool is_short(double x) { return std::abs(x) <= 2048 && x * 16 == std::trunc(x * 16); }

Approximate rounded(double value, double variance, double unit) {
  if (variance == 0 && (unit == 0 || is_short(value))) return {value};
  return {value, variance + unit * square(value)};
}

// The square of how far the result moves when the operands move by their errors. That serves for
// steps too, such as those of `floor` and of comparisons.
double propagated(const MathFunction& function, Approximate a, Approximate b, double result) {
  const auto spread = [&](double da, double db) {
    if (da == 0 && db == 0) return 0.0;
    const double up = std::abs(function.body(a.value + da, b.value + db) - result);
    const double down = std::abs(function.body(a.value - da, b.value - db) - result);
    return square(std::fmax(std::fmax(up, down), 0));
  };
  return spread(std::sqrt(a.variance), 0) + spread(0, std::sqrt(b.variance));
}

template <typename Body>
Numeric binary(const Numeric& left, const Numeric& right, bool is_integer, Body body) {
  return {[first = left.get, second = right.get, body] {
            const Approximate a = first();
            return body(a, second());
          },
          is_integer, reads_of({left, right})};
}

void require_index(const Numeric& index) {
  if (!index.is_integer) fault("an index must be an integer; divide with //, or use int()");
}

}  // namespace

std::set<Variable> reads_of(const std::vector<Numeric>& numerics) {
  std::set<Variable> all;
  for (const Numeric& numeric : numerics) all.insert(numeric.reads.begin(), numeric.reads.end());
  return all;
}

Numeric Arithmetic::constant(const lang::Value& number) const {
  const Approximate value = rounded(number.real(), 0, number.is_whole() ? 0 : unit_);
  return {[value] { return value; }, number.is_whole()};
}

Numeric Arithmetic::apply(lang::Operator op, const Numeric& left, const Numeric& right) const {
  using lang::Operator;
  const bool whole = left.is_integer && right.is_integer;
  const double unit = whole ? 0 : unit_;
  if (op == Operator::add || op == Operator::subtract) {
    const double sign = op == Operator::add ? 1 : -1;
    return binary(left, right, whole, [sign, unit](Approximate a, Approximate b) {
      const double sum = a.value + sign * b.value;
      const double variance = a.variance + b.variance;
      if (unit == 0 || (is_short(a.value) && is_short(b.value)))
        return rounded(sum, variance, unit);
      // A kernel may have rounded the terms first, as x / 6 + 0.5 does for (x + 3) / 6.
      return Approximate{sum, variance + unit * square(std::abs(a.value) + std::abs(b.value))};
    });
  }
  if (op == Operator::multiply) {
    return binary(left, right, whole, [unit, whole](Approximate a, Approximate b) {
      const double product = a.value * b.value;
      return rounded(whole ? exact_integer(product) : product,
                     square(a.value) * b.variance + square(b.value) * a.variance, unit);
    });
  }
  return call(function_for(op, whole), {left, right});
}

Numeric Arithmetic::call(const MathFunction& function,
                         const std::vector<Numeric>& arguments) const {
  const bool whole = function.result == ResultType::integer ||
                     (function.result == ResultType::as_operands &&
                      std::ranges::all_of(arguments, &Numeric::is_integer));
  const double unit = whole ? 0 : unit_;
  const double least = function.absolute_error == 0 ? 0 : square(function.absolute_error) + unit;
  return binary(arguments[0], function.arity == 2 ? arguments[1] : constant(0), whole,
                [&function, unit, least](Approximate a, Approximate b) {
                  const double result = function.body(a.value, b.value);
                  const bool exact = a.variance == 0 && b.variance == 0;
                  return rounded(result, least + (exact ? 0 : propagated(function, a, b, result)),
                                 unit);
                });
}

Numeric read(Variable variable, bool is_integer) {
  return {[variable] { return *variable; }, is_integer, {variable}};
}

Numeric choose(const Numeric& test, const Numeric& if_true, const Numeric& if_false) {
  const auto get = [decide = test.get, first = if_true.get, second = if_false.get] {
    const Approximate condition = decide();
    const bool holds = condition.value != 0;
    Approximate result = holds ? first() : second();
    if (condition.variance == 0 || condition.variance < square(condition.value)) return result;
    // Rounding could make a kernel choose the other way.
    try {
      result.variance += square((holds ? second() : first()).value - result.value);
    } catch (const Error&) {
      result.variance += square(result.value);
    }
    return result;
  };
  return {get, if_true.is_integer && if_false.is_integer, reads_of({test, if_true, if_false})};
}

Numeric element_of(const std::vector<Numeric>& list, const Numeric& index) {
  require_index(index);
  Numeric result{[list, place = index.get] {
                   const double at = place().value;
                   if (!(at >= 0 && at < static_cast<double>(list.size())))
                     fault("index {:.0f} is out of range for a list of {}", at, list.size());
                   return list[static_cast<size_t>(at)].get();
                 },
                 std::ranges::all_of(list, &Numeric::is_integer), reads_of(list)};
  result.reads.insert(index.reads.begin(), index.reads.end());
  return result;
}

Numeric element_of(const std::string& name, const Array& tensor,
                   const std::vector<Numeric>& indices) {
  std::ranges::for_each(indices, require_index);
  const auto get = [name, &tensor, indices] {
    uint64_t flat = 0;
    // To the elements that a kernel reads if it rounds an index the other way.
    std::vector<int64_t> detours;
    for (size_t axis = 0; axis < indices.size(); ++axis) {
      const auto [at, variance] = indices[axis].get();
      const auto is_inside = [&](double index) {
        return index >= 0 && index < static_cast<double>(tensor.shape[axis]);
      };
      if (!is_inside(at)) {
        fault("index {:.0f} is out of range on axis {} of '{}', whose shape is [{}]", at, axis,
              name, fmt::to_string(fmt::join(tensor.shape, ", ")));
      }
      flat = flat * tensor.shape[axis] + static_cast<uint64_t>(at);
      for (int64_t& detour : detours) detour *= static_cast<int64_t>(tensor.shape[axis]);
      if (variance == 0) continue;
      const double step = std::round(std::sqrt(variance));
      for (size_t i = 0, earlier = detours.size(); i <= earlier; ++i) {
        for (const double move : {-step, step}) {
          if (is_inside(at + move))
            detours.push_back((i < earlier ? detours[i] : 0) + static_cast<int64_t>(move));
        }
      }
    }
    Approximate element{tensor.at(flat)};
    for (const int64_t detour : detours) {
      element.variance =
          std::fmax(element.variance, square(tensor.at(flat + detour) - element.value));
    }
    return element;
  };
  return {get, facts(tensor.scalar).kind != 'f', reads_of(indices)};
}

Numeric with_values(const std::vector<Variable>& variables, const std::vector<Numeric>& values,
                    const Numeric& body) {
  Numeric result{[variables, values, compute = body.get] {
                   for (size_t i = 0; i < values.size(); ++i) *variables[i] = values[i].get();
                   return compute();
                 },
                 body.is_integer, body.reads};
  for (size_t i = 0; i < variables.size(); ++i) {
    if (result.reads.erase(variables[i]) != 0)
      result.reads.insert(values[i].reads.begin(), values[i].reads.end());
  }
  return result;
}

Numeric memoised(const Numeric& numeric) {
  constexpr size_t kMostEntries = 1 << 20;
  // The bits of each value, as a NaN is no key.
  using Table = std::map<std::vector<uint64_t>, Approximate>;
  const auto get = [numeric, table = std::make_shared<Table>()] {
    std::vector<uint64_t> key;
    key.reserve(numeric.reads.size());
    for (Variable variable : numeric.reads) key.push_back(std::bit_cast<uint64_t>(variable->value));
    if (const auto known = table->find(key); known != table->end()) return known->second;
    if (table->size() == kMostEntries) table->clear();
    return table->emplace(std::move(key), numeric.get()).first->second;
  };
  return {get, numeric.is_integer, numeric.reads};
}

}  // namespace shadergen::tool::formula
