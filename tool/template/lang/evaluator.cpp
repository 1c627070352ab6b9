#include "template/lang/evaluator.hpp"

#include "base/text.hpp"
#include "template/lang/meter.hpp"
#include "template/lang/modules.hpp"

namespace shadergen::tool::lang {
namespace {

// The value of a sequence or dict expression whose operands gave `items`.
Value container_for(const Expr& expr, Items items) {
  if (expr.kind == Expr::Kind::sequence) {
    return {expr.sequence_kind == SequenceKind::set ? unique_by(items, items) : std::move(items),
            expr.sequence_kind};
  }
  Dict dict;
  for (size_t i = 0; i < items.size(); i += 2) dict.set(as_key(items[i]), items[i + 1]);
  return dict;
}

}  // namespace

Value Evaluator::value_or_undefined(const Expr& expr, const ScopePtr& scope) const {
  return located(expr.where, [&] {
    const RecursionGuard recursion;
    Value result = compute(expr, scope);
    if (!semantics_.undefined_is_value) result.defined();
    return result;
  });
}

Value Evaluator::value(const Expr& expr, const ScopePtr& scope) const {
  Value result = value_or_undefined(expr, scope);
  if (!result.is_defined()) located(expr.where, [&] { result.defined(); });
  return result;
}

bool Evaluator::test(const Expr& expr, const ScopePtr& scope) const {
  if (!semantics_.undefined_is_false || semantics_.conditions_must_be_defined) {
    return value(expr, scope).truthy();
  }
  const Value result = value_or_undefined(expr, scope);
  return result.is_defined() && result.truthy();
}

Value Evaluator::compute(const Expr& expr, const ScopePtr& scope) const {
  using Kind = Expr::Kind;
  const auto operand = [&](size_t index) { return value(expr.operands[index], scope); };
  switch (expr.kind) {
    case Kind::constant:
      return expr.value;
    case Kind::name:
      return look_up(expr.name, *scope);
    case Kind::sequence:
    case Kind::dict:
      return container_for(expr, gather(expr.operands, scope).positional);
    case Kind::attribute:
    case Kind::index:
      return member(expr, scope);
    case Kind::slice: {
      const Items parts = gather(expr.operands, scope).positional;
      return slice(parts[0], parts[1], parts[2], parts[3]);
    }
    case Kind::call:
      return call(expr, scope);
    case Kind::builtin:
      if (expr.builtin == nullptr) fault("{}", expr.name);
      return (*expr.builtin)(gather(expr.operands, scope));
    case Kind::sign:
      return apply_sign(expr.name[0], operand(0));
    case Kind::binary: {
      const Value left = operand(0);
      return semantics_.apply(expr.ops[0], left, operand(1));
    }
    case Kind::comparison:
      return compare(expr, scope);
    case Kind::negation:
      return !test(expr.operands[0], scope);
    case Kind::conjunction:
    case Kind::disjunction:
      return logic(expr, scope);
    case Kind::conditional:
      return value_or_undefined(expr.operands[test(expr.operands[0], scope) ? 1 : 2], scope);
    case Kind::comprehension: {
      Items items;
      comprehend(expr, 1, nested_scope(scope), items);
      return container_for(expr.operands[0], std::move(items));
    }
    case Kind::format: {
      const Value shown = operand(0);
      return format_value(shown, operand(1).text());
    }
    case Kind::join:
      return join(gather(expr.operands, scope).positional, "", str);
    default:
      fault("'*' can only unpack into a call or a list");
  }
}

Value Evaluator::look_up(const std::string& name, const Scope& scope) const {
  if (const Value* found = scope.find(name)) {
    if (!found->is_unset()) return *found;
    return Value::undefined(fmt::format("'{}' is not defined yet: it is set further on", name));
  }
  const Builtins functions = semantics_.functions();
  if (const Builtin* builtin = find(functions, name)) return Value::function(std::cref(*builtin));
  std::vector<std::string_view> known;
  for (const Scope* outer = &scope; outer != nullptr; outer = outer->parent.get()) {
    for (const auto& variable : outer->variables) known.push_back(variable.first);
  }
  for (const Builtin& builtin : functions) known.push_back(builtin.name);
  spend(known.size() * name.size());
  return Value::undefined(fmt::format("'{}' is not defined{}", name, did_you_mean(name, known)));
}

Value Evaluator::member(const Expr& expr, const ScopePtr& scope) const {
  Value subject = value_or_undefined(expr.operands[0], scope);
  if (!subject.is_defined() && semantics_.undefined_is_false) return subject;
  if (expr.kind == Expr::Kind::attribute) {
    if (semantics_.attributes_are_keys) return semantics_.element(subject, expr.value);
    if (is_module(subject)) return module_member(subject, expr.value.text());
    fault("the {} has no attribute '{}'", subject.type_name(), expr.value.text());
  }
  return semantics_.element(subject, value(expr.operands[1], scope));
}

Value Evaluator::call(const Expr& expr, const ScopePtr& scope) const {
  const Expr& callee = expr.operands[0];
  const auto arguments = [&] { return gather(std::span(expr.operands).subspan(1), scope); };
  if (callee.kind != Expr::Kind::attribute) return value(callee, scope).callable()(arguments());
  const Value subject = value(callee.operands[0], scope);
  if (is_module(subject))
    return module_member(subject, callee.value.text()).callable()(arguments());
  if (subject.is(Value::Kind::dict) && semantics_.attributes_are_keys) {
    const Value held = element_at(subject, callee.value);
    if (held.is(Value::Kind::function)) return held.callable()(arguments());
  }
  const Builtin& method = require(methods_of(subject), callee.value.text(),
                                  fmt::format("{} method", subject.type_name()));
  Arguments all = arguments();
  all.positional.insert(all.positional.begin(), subject);
  return method(std::move(all));
}

Value Evaluator::compare(const Expr& expr, const ScopePtr& scope) const {
  Value left = value(expr.operands[0], scope);
  for (size_t i = 0; i < expr.ops.size(); ++i) {
    Value right = value(expr.operands[i + 1], scope);
    if (!semantics_.apply(expr.ops[i], left, right).truthy()) return false;
    left = std::move(right);
  }
  return true;
}

Value Evaluator::logic(const Expr& expr, const ScopePtr& scope) const {
  const bool decides = expr.kind == Expr::Kind::disjunction;
  if (semantics_.logic_gives_bools) {
    return test(expr.operands[0], scope) == decides ? decides : test(expr.operands[1], scope);
  }
  Value left = value(expr.operands[0], scope);
  return left.truthy() == decides ? left : value_or_undefined(expr.operands[1], scope);
}

Arguments Evaluator::gather(std::span<const Expr> operands, const ScopePtr& scope) const {
  Arguments arguments;
  const auto add_keyword = [&](const std::string& name, const Value& given) {
    spend_bytes(name.size() + arguments.keywords.size() * (kBytesPerStep + name.size() / 16));
    if (find(arguments.keywords, name) != nullptr) fault("the argument '{}' is given twice", name);
    arguments.keywords.emplace_back(name, given);
  };
  for (const Expr& operand : operands) {
    if (operand.kind == Expr::Kind::spread) {
      for (Value& item : items_of(value(operand.operands[0], scope))) {
        arguments.positional.push_back(std::move(item));
      }
    } else if (operand.kind != Expr::Kind::keyword) {
      arguments.positional.push_back(value_or_undefined(operand, scope));
    } else if (!operand.name.empty()) {
      add_keyword(operand.name, value_or_undefined(operand.operands[0], scope));
    } else {
      const Value table = value(operand.operands[0], scope);
      for (const auto& [key, item] : table.dict().entries) add_keyword(key.text(), item);
    }
  }
  return arguments;
}

void Evaluator::comprehend(const Expr& expr, size_t clause, const ScopePtr& scope,
                           Items& out) const {
  const RecursionGuard recursion;
  if (clause == expr.operands.size()) {
    for (const Expr& part : expr.operands[0].operands) out.push_back(value(part, scope));
    return;
  }
  const Expr& current = expr.operands[clause];
  if (current.kind != Expr::Kind::for_clause) {
    if (test(current, scope)) comprehend(expr, clause + 1, scope, out);
    return;
  }
  for (Value& item : items_of(value(current.operands[1], scope))) {
    assign(current.operands[0], std::move(item), scope);
    comprehend(expr, clause + 1, scope, out);
  }
}

void Evaluator::assign(const Expr& target, Value assigned, const ScopePtr& scope) const {
  located(target.where, [&] {
    const auto operand = [&](size_t index) { return value(target.operands[index], scope); };
    if (target.kind == Expr::Kind::name) {
      spend(scope->variables.size() / 16);
      define(scope->variables, target.name, std::move(assigned));
    } else if (target.kind == Expr::Kind::index) {
      const Value container = operand(0);
      // Every variant's thread shares it.
      if (is_module(container)) fault("a module cannot be changed");
      set_element(container, operand(1), std::move(assigned));
    } else if (target.kind == Expr::Kind::sequence) {
      const Items items = items_of(assigned);
      if (items.size() != target.operands.size()) {
        fault("cannot unpack {} values into {} names", items.size(), target.operands.size());
      }
      for (size_t i = 0; i < items.size(); ++i) assign(target.operands[i], items[i], scope);
    } else {
      fault("this cannot be assigned to");
    }
  });
}

}  // namespace shadergen::tool::lang
