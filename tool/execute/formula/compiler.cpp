#include "execute/formula/compiler.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "execute/formula/functions.hpp"
#include "template/lang/expression.hpp"

namespace shadergen::tool::formula {
namespace {

using lang::Expr;
using lang::fault;
using lang::Operator;
using Kind = Expr::Kind;

// Closures hold copies of their operands, so a node costs far more than a step of a template.
constexpr size_t kStepsForANode = 200;

std::string callee_of(const Expr& expr) {
  return expr.kind == Kind::call && expr.operands[0].kind == Kind::name ? expr.operands[0].name
                                                                        : "";
}

bool is_reduction(std::string_view name) {
  return std::ranges::count(reduction_names(), name) != 0;
}

bool varies(const Expr& expr, const auto& varying) {
  if (expr.kind == Kind::name) return varying.contains(expr.name);
  const std::string callee = callee_of(expr);
  const bool is_ours = (is_reduction(callee) || callee == "clamp") &&
                       find(lang::python_functions(), callee) == nullptr;
  return is_ours || std::ranges::any_of(expr.operands,
                                        [&](const Expr& part) { return varies(part, varying); });
}

std::span<const Expr> arguments_of(const Expr& call) { return std::span(call.operands).subspan(1); }

// A place in the formula's own text would mean nothing to a reader of the spec.
auto reported_at(const spec::Formula& formula, const auto& action) {
  try {
    return action();
  } catch (Error& error) {
    if (error.diagnostics()[0].where.file != formula.where().file) error.move_to(formula.where());
    throw;
  }
}

}  // namespace

Compiler::Compiler(const TensorFormula& formula, const std::vector<uint64_t>& shape,
                   const FormulaInputs& inputs)
    : formula_(formula), shape_(shape), inputs_(inputs), arithmetic_(inputs.roundoff) {
  if (!formula.indices.empty() && formula.indices.size() != shape.size()) {
    fail(formula.where, "'{}' has the shape [{}], so it takes {} {}, not {}", formula.name,
         fmt::to_string(fmt::join(shape, ", ")), shape.size(),
         shape.size() == 1 ? "index" : "indices", formula.indices.size());
  }
  outermost_ = names_for(inputs.helpers.size());
  while (indices_.size() < shape.size()) indices_.push_back(new_variable());
  for (size_t axis = 0; axis < formula.indices.size(); ++axis)
    bind(outermost_, formula.indices[axis], read(indices_[axis], true));
}

Numeric Compiler::number() {
  return reported_at(*formula_.body, [&] { return numeric(term(*formula_.body, outermost_)); });
}

std::vector<Numeric> Compiler::list() {
  return reported_at(*formula_.body, [&] {
    const Term all = term(*formula_.body, outermost_);
    return numerics(items_in(all).value_or(Terms(1, all)));
  });
}

Compiler::Names Compiler::names_for(size_t helpers) const {
  Names names{inputs_.scope};
  for (const auto& [name, array] : inputs_.tensors) bind(names, name, Subarray{name, array});
  for (size_t i = 0; i < helpers; ++i) bind(names, inputs_.helpers[i].name, Helper{i});
  return names;
}

void Compiler::bind(Names& names, const std::string& name, const Term& value) {
  const auto* constant = std::get_if<lang::Value>(&value);
  // A name that varies is in the scope too, so that it is suggested for a misspelt one.
  names.constants =
      lang::nested_scope(names.constants, {{name, constant ? *constant : lang::Value()}});
  names.varying.erase(name);
  if (constant == nullptr) names.varying.emplace(name, value);
}

Compiler::Names Compiler::with(Names names, const Expr& target, const Term& value) {
  if (target.kind == Kind::name) {
    bind(names, target.name, value);
    return names;
  }
  const Terms parts = items_in(value).value_or(Terms());
  if (parts.size() != target.operands.size())
    fault("cannot unpack this into {} names", target.operands.size());
  for (size_t i = 0; i < parts.size(); ++i)
    names = with(std::move(names), target.operands[i], parts[i]);
  return names;
}

std::optional<Compiler::Terms> Compiler::items_in(const Term& term) {
  if (const auto* list = std::get_if<Terms>(&term)) return *list;
  const auto* constant = std::get_if<lang::Value>(&term);
  if (constant == nullptr || !constant->is(lang::Value::Kind::sequence)) return std::nullopt;
  const lang::Items items = items_of(*constant);
  return Terms(items.begin(), items.end());
}

Numeric Compiler::numeric(const Term& term) {
  if (const auto* number = std::get_if<Numeric>(&term)) return *number;
  if (const auto* constant = std::get_if<lang::Value>(&term))
    return arithmetic_.constant(*constant);
  if (const auto* helper = std::get_if<Helper>(&term)) return numeric(expanded(*helper, {}));
  if (std::holds_alternative<Terms>(term)) fault("expected a number, not a list");
  Subarray part = std::get<Subarray>(term);
  const std::vector<uint64_t>& shape = part.array->shape;
  if (part.indices.empty() && formula_.indices.empty() && shape == shape_) {
    for (Variable index : indices_) part.indices.push_back(read(index, true));
  }
  if (part.indices.size() != shape.size()) {
    fault("'{}' has the shape [{}], so it takes {} {}, not {}", part.name,
          fmt::to_string(fmt::join(shape, ", ")), shape.size(),
          shape.size() == 1 ? "index" : "indices", part.indices.size());
  }
  if (part.array->scalar == Scalar::none) fault("give '{}' the type u8 to read it", part.name);
  return element_of(part.name, *part.array, part.indices);
}

std::vector<Numeric> Compiler::numerics(const Terms& terms) {
  std::vector<Numeric> all;
  all.reserve(terms.size());
  for (const Term& one : terms) all.push_back(numeric(one));
  return all;
}

Compiler::Term Compiler::term(const spec::Formula& formula, const Names& names) {
  if (formula.expression() != nullptr)
    return reported_at(formula, [&] { return term(*formula.expression(), names); });
  if (formula.elements().empty()) return formula(names.constants, budget_);
  Terms list;
  for (const auto& element : formula.elements()) list.push_back(term(*element, names));
  return list;
}

Compiler::Terms Compiler::terms(std::span<const Expr> exprs, const Names& names) {
  Terms all;
  for (const Expr& expr : exprs) {
    if (expr.kind != Kind::spread) {
      all.push_back(term(expr, names));
      continue;
    }
    const std::optional<Terms> items = items_in(term(expr.operands[0], names));
    if (!items) fault("'*' needs a list");
    all.insert(all.end(), items->begin(), items->end());
  }
  return all;
}

Compiler::Term Compiler::term(const Expr& expr, const Names& names) {
  budget_.spend(kStepsForANode);
  if (!varies(expr, names.varying)) return deep_copy(evaluate(expr, names.constants, budget_));
  const auto operand = [&](size_t index) { return numeric(term(expr.operands[index], names)); };
  switch (expr.kind) {
    case Kind::name:
      return names.varying.at(expr.name);
    case Kind::sequence:
      return terms(expr.operands, names);
    case Kind::index:
      return subscript(expr, names);
    case Kind::call:
      return call(expr, names);
    case Kind::sign:
      if (expr.name == "~")
        return arithmetic_.apply(Operator::bit_xor, operand(0), arithmetic_.constant(-1));
      return arithmetic_.apply(Operator::multiply, operand(0),
                               arithmetic_.constant(expr.name == "-" ? -1 : 1));
    case Kind::binary:
      return arithmetic_.apply(expr.ops[0], operand(0), operand(1));
    case Kind::comparison:
      return comparison(expr, names);
    case Kind::negation:
      return choose(operand(0), arithmetic_.constant(0), arithmetic_.constant(1));
    case Kind::conjunction:
    case Kind::disjunction:
      return logic(expr, names);
    case Kind::conditional:
      return conditional(expr, names);
    case Kind::comprehension: {
      Terms list;
      unroll(expr, 1, names, list);
      return list;
    }
    case Kind::slice:
      fault("a formula has no slices; x[r] is a row, and a generator gives any other part");
    default:
      fault("only numbers and lists can be made from elements and indices");
  }
}

Compiler::Term Compiler::subscript(const Expr& expr, const Names& names) {
  const Expr& subject = expr.operands[0];
  const Term index = term(expr.operands[1], names);
  const auto* key = std::get_if<lang::Value>(&index);
  if (subject.kind != Kind::dict || key == nullptr) return indexed(term(subject, names), index);
  // The other entries may name tensors that this variant lacks.
  for (size_t i = 0; i < subject.operands.size(); i += 2) {
    if (equal(evaluate(subject.operands[i], names.constants, budget_), *key))
      return term(subject.operands[i + 1], names);
  }
  fault("the dict has no key {}", to_repr(*key));
}

Compiler::Term Compiler::indexed(const Term& subject, const Term& index) {
  const Terms indices = items_in(index).value_or(Terms(1, index));
  if (const auto* helper = std::get_if<Helper>(&subject)) return expanded(*helper, indices);
  if (const auto* tensor = std::get_if<Subarray>(&subject)) {
    Subarray part = *tensor;
    std::ranges::move(numerics(indices), std::back_inserter(part.indices));
    return part;
  }
  const std::optional<Terms> list = items_in(subject);
  if (!list) fault("only a tensor or a list can take this index");
  const auto* constant = std::get_if<lang::Value>(&index);
  if (constant == nullptr) return element_of(numerics(*list), numeric(index));
  const auto count = static_cast<int64_t>(list->size());
  if (constant->integer() < -count || constant->integer() >= count)
    fault("index {} is out of range for a list of {}", constant->integer(), count);
  return (*list)[(constant->integer() + count) % count];
}

Compiler::Term Compiler::expanded(Helper helper, const Terms& arguments) {
  const TensorFormula& formula = inputs_.helpers[helper.index];
  if (arguments.size() != formula.indices.size()) {
    fault("'{}' takes {} indices, not {}", formula.name, formula.indices.size(), arguments.size());
  }
  Names names = names_for(helper.index);
  std::vector<Variable> variables;
  std::vector<Numeric> values;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (std::holds_alternative<lang::Value>(arguments[i]) || items_in(arguments[i])) {
      bind(names, formula.indices[i], arguments[i]);
      continue;
    }
    values.push_back(numeric(arguments[i]));
    variables.push_back(new_variable());
    bind(names, formula.indices[i], read(variables.back(), values.back().is_integer));
  }
  Term body = term(*formula.body, names);
  if (variables.empty()) return body;
  const auto called = [&](const Term& part) {
    return with_values(variables, values,
                       reported_at(*formula.body, [&] { return numeric(part); }));
  };
  std::optional<Terms> list = items_in(body);
  if (!list) return called(body);
  for (Term& item : *list) item = called(item);
  return *list;
}

Compiler::Term Compiler::conditional(const Expr& expr, const Names& names) {
  const Term test = term(expr.operands[0], names);
  const auto outcome = [&](bool holds) { return term(expr.operands[holds ? 1 : 2], names); };
  if (const auto* constant = std::get_if<lang::Value>(&test)) return outcome(constant->truthy());
  return choose(numeric(test), numeric(outcome(true)), numeric(outcome(false)));
}

Compiler::Term Compiler::logic(const Expr& expr, const Names& names) {
  const bool decides = expr.kind == Kind::disjunction;
  Term left = term(expr.operands[0], names);
  if (const auto* constant = std::get_if<lang::Value>(&left))
    return constant->truthy() == decides ? left : term(expr.operands[1], names);
  const Numeric first = numeric(left);
  const Numeric second = numeric(term(expr.operands[1], names));
  return decides ? choose(first, first, second) : choose(first, second, arithmetic_.constant(0));
}

Numeric Compiler::comparison(const Expr& expr, const Names& names) {
  const std::vector<Numeric> chain = numerics(terms(expr.operands, names));
  Numeric result;
  for (size_t i = expr.ops.size(); i-- > 0;) {
    const Numeric link = arithmetic_.apply(expr.ops[i], chain[i], chain[i + 1]);
    result = result.get ? choose(link, result, arithmetic_.constant(0)) : link;
  }
  return result;
}

Compiler::Term Compiler::call(const Expr& expr, const Names& names) {
  const std::string name = callee_of(expr);
  if (name.empty())
    fault("a formula has no modules or methods for its elements; write abs(x[i]) or table[key]");
  if (const auto own = names.varying.find(name); own != names.varying.end())
    return indexed(own->second, terms(arguments_of(expr), names));
  const MathFunction* function = find_function(name);
  const std::span<const Expr> given = arguments_of(expr);
  const bool one_series =
      given.size() == 1 || (given.size() == 2 && given[1].kind == Kind::keyword);
  if (is_reduction(name) && one_series && given[0].kind != Kind::spread)
    return reduction(name, given, names);
  const std::vector<Numeric> arguments = numerics(terms(given, names));
  if (name == "clamp" && arguments.size() == 3) {
    const Numeric raised = arithmetic_.call(*find_function("max"), {arguments[0], arguments[1]});
    return arithmetic_.call(*find_function("min"), {raised, arguments[2]});
  }
  if (function != nullptr && arguments.size() == function->arity)
    return arithmetic_.call(*function, arguments);
  if (function != nullptr && is_reduction(name)) {
    std::vector<Series> each(arguments.size());
    std::ranges::transform(arguments, each.begin(), only);
    return reduced(name, concatenated(each), nullptr, inputs_.sum_roundoff);
  }
  if (function != nullptr || is_reduction(name) || name == "clamp")
    fault("{} cannot take {} arguments", name, arguments.size());
  std::vector<std::string_view> known(reduction_names().begin(), reduction_names().end());
  for (const MathFunction& other : math_functions()) known.push_back(other.name);
  fault("a formula has no function '{}' for elements and indices{}", name,
        did_you_mean(name, known));
}

Numeric Compiler::reduction(const std::string& name, std::span<const Expr> arguments,
                            const Names& names) {
  std::optional<Numeric> fallback;
  if (arguments.size() == 2) {
    if (arguments[1].name != "default") fault("{} takes no '{}' here", name, arguments[1].name);
    fallback = numeric(term(arguments[1].operands[0], names));
  }
  const Series all =
      arguments[0].kind == Kind::comprehension
          ? series(arguments[0], 1, names)
          : each_of(arguments[0], names, [&](const Term& item) { return only(numeric(item)); });
  const Numeric result = reduced(name, all, fallback ? &*fallback : nullptr, inputs_.sum_roundoff);
  // One that reads every index is never needed twice.
  const auto is_read = [&](Variable index) { return result.reads.contains(index); };
  return std::ranges::all_of(indices_, is_read) ? result : memoised(result);
}

void Compiler::unroll(const Expr& expr, size_t clause, const Names& names, Terms& to) {
  if (clause == expr.operands.size())
    return to.push_back(term(expr.operands[0].operands[0], names));
  const Expr& current = expr.operands[clause];
  const bool loops = current.kind == Kind::for_clause;
  const Term decided = term(loops ? current.operands[1] : current, names);
  const auto* test = std::get_if<lang::Value>(&decided);
  const std::optional<Terms> items = items_in(decided);
  if (loops ? !items : test == nullptr)
    fault("the length of a list cannot depend on an element or an index");
  if (!loops && test->truthy()) unroll(expr, clause + 1, names, to);
  if (!loops) return;
  for (const Term& item : *items)
    unroll(expr, clause + 1, with(names, current.operands[0], item), to);
}

Series Compiler::series(const Expr& expr, size_t clause, const Names& names) {
  if (clause == expr.operands.size())
    return only(numeric(term(expr.operands[0].operands[0], names)));
  const Expr& current = expr.operands[clause];
  if (current.kind == Kind::for_clause) {
    return each_of(current.operands[1], names, [&](const Term& item) {
      return series(expr, clause + 1, with(names, current.operands[0], item));
    });
  }
  const Term test = term(current, names);
  const auto* constant = std::get_if<lang::Value>(&test);
  if (constant == nullptr) return filtered(numeric(test), series(expr, clause + 1, names));
  return constant->truthy() ? series(expr, clause + 1, names) : concatenated({});
}

Series Compiler::each_of(const Expr& items, const Names& names,
                         const std::function<Series(const Term&)>& body) {
  if (callee_of(items) != "range") return each_of(term(items, names), body);
  std::vector<Numeric> range = numerics(terms(arguments_of(items), names));
  if (range.empty() || range.size() > 3) fault("range takes one to three integers");
  if (range.size() == 1) range.insert(range.begin(), arithmetic_.constant(0));
  range.resize(3, arithmetic_.constant(1));
  Variable variable = new_variable();
  return looped(variable, range, body(read(variable, true)), iterations_);
}

// A tensor gives all the elements that lie under the indices that it has.
Series Compiler::each_of(const Term& items, const std::function<Series(const Term&)>& body) {
  if (const auto* helper = std::get_if<Helper>(&items)) return each_of(expanded(*helper, {}), body);
  if (const auto* tensor = std::get_if<Subarray>(&items)) {
    const std::vector<uint64_t>& shape = tensor->array->shape;
    if (tensor->indices.size() >= shape.size()) return body(items);
    const Numeric length = arithmetic_.constant(shape[tensor->indices.size()]);
    Variable variable = new_variable();
    return looped(variable, {arithmetic_.constant(0), length, arithmetic_.constant(1)},
                  each_of(indexed(items, read(variable, true)), body), iterations_);
  }
  const std::optional<Terms> list = items_in(items);
  if (!list) fault("expected a range, a list or a tensor to go through");
  std::vector<Series> parts(list->size());
  std::ranges::transform(*list, parts.begin(), body);
  return concatenated(parts);
}

}  // namespace shadergen::tool::formula
