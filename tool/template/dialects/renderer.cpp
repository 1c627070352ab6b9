#include "template/dialects/renderer.hpp"

#include <algorithm>
#include <map>

#include "base/scoped_assignment.hpp"
#include "template/lang/meter.hpp"

namespace shadergen::tool::dialect {
namespace {

using namespace lang;

enum class Flow { normal, break_loop, continue_loop, return_from_function };

class Renderer {
 public:
  Renderer(const Semantics& semantics, ScopePtr context, const LoadTree& load)
      : semantics_(semantics),
        evaluator_(semantics.expressions),
        context_(std::move(context)),
        load_(load) {}

  Expansion run(const Block& tree) {
    Expansion result;
    out_ = &result;
    run_file(tree, context_);
    return result;
  }

 private:
  // Returns the scope of the file's own variables.
  ScopePtr run_file(const Block& tree, ScopePtr outer) {
    if (semantics_.macros_have_namespaces) {
      outer = nested_scope(outer, macros_of(tree)->variables);
    }
    ScopePtr scope = nested_scope(std::move(outer));
    const ScopedAssignment frame(frame_, scope);
    run_block(tree, scope);
    return scope;
  }

  // Tera's macros see the parameters, each other, and what their file imports.
  ScopePtr macros_of(const Block& tree) {
    ScopePtr scope = modules_.emplace_back(nested_scope(context_));
    for (const TreeNode& node : tree) {
      spend(1 + scope->variables.size() / 64);
      if (node.kind == TreeNode::Kind::macro) {
        define(scope->variables, fmt::format("self::{}", node.text),
               macro(node, node.exprs, scope));
      } else if (node.kind == TreeNode::Kind::import) {
        const auto take = [&](const Block& file) {
          for (const auto& [name, value] : macros_of(file)->variables) {
            spend(1 + scope->variables.size() / 16);
            if (!name.starts_with("self::")) continue;
            define(scope->variables, node.exprs[1].name + name.substr(4), value);
          }
        };
        located(node.where, [&] { enter(node, scope, take); });
      }
    }
    return scope;
  }

  Flow run_block(const Block& nodes, const ScopePtr& scope) {
    for (const TreeNode& node : nodes) {
      const Flow flow = located(node.where, [&] {
        const RecursionGuard recursion;
        return run_node(node, scope);
      });
      if (flow != Flow::normal) return flow;
    }
    return Flow::normal;
  }

  Flow run_node(const TreeNode& node, const ScopePtr& scope) {
    const std::vector<Expr>& exprs = node.exprs;
    switch (node.kind) {
      case TreeNode::Kind::text:
        write(node.text, node.where, true);
        break;
      case TreeNode::Kind::output:
        write(semantics_.expressions.show(evaluator_.value(exprs[0], scope)), node.where, false);
        break;
      case TreeNode::Kind::evaluate:
        evaluator_.value(exprs[0], scope);
        break;
      case TreeNode::Kind::assign:
      case TreeNode::Kind::assign_global: {
        const Value value = semantics_.expressions.undefined_is_false
                                ? evaluator_.value(exprs.back(), scope)
                                : evaluator_.value_or_undefined(exprs.back(), scope);
        for (size_t i = 0; i + 1 < exprs.size(); ++i) {
          evaluator_.assign(exprs[i], value, node.kind == TreeNode::Kind::assign ? scope : frame_);
        }
        break;
      }
      case TreeNode::Kind::declare:
        for (const Expr& name : exprs) evaluator_.assign(name, Value::unset(), scope);
        break;
      case TreeNode::Kind::check:
        if (evaluator_.test(exprs[0], scope)) break;
        fault("assertion failed{}",
              exprs.size() > 1 ? ": " + str(evaluator_.value(exprs[1], scope)) : "");
      case TreeNode::Kind::raise: {
        Items arguments;
        for (const Expr& argument : exprs) arguments.push_back(evaluator_.value(argument, scope));
        fault("the template raises {}{}{}", node.text, exprs.empty() ? "" : ": ",
              join(arguments, ", ", str));
      }
      case TreeNode::Kind::branch:
        for (size_t i = 0; i < node.blocks.size(); ++i) {
          if (i == exprs.size() || evaluator_.test(exprs[i], scope)) {
            return run_block(node.blocks[i], scope);
          }
        }
        break;
      case TreeNode::Kind::for_each:
        return for_each(node, scope);
      case TreeNode::Kind::repeat:
        while (evaluator_.test(exprs[0], scope)) {
          const Flow flow = run_block(node.blocks[0], scope);
          if (flow == Flow::return_from_function) return flow;
          if (flow == Flow::break_loop) break;
        }
        break;
      case TreeNode::Kind::break_loop:
        return Flow::break_loop;
      case TreeNode::Kind::continue_loop:
        return Flow::continue_loop;
      case TreeNode::Kind::with: {
        const ScopePtr inner = nested_scope(scope);
        for (size_t i = 0; i < exprs.size(); i += 2) {
          evaluator_.assign(exprs[i], evaluator_.value_or_undefined(exprs[i + 1], scope), inner);
        }
        return run_block(node.blocks[0], inner);
      }
      case TreeNode::Kind::capture:
        capture(node, scope);
        break;
      case TreeNode::Kind::macro:
        if (semantics_.macros_have_namespaces) break;
        spend(scope->variables.size() / 16);
        define(scope->variables, node.text, macro(node, exprs, scope));
        break;
      case TreeNode::Kind::function:
        spend(scope->variables.size() / 16);
        define(scope->variables, node.text, function(node, scope));
        break;
      case TreeNode::Kind::return_from_function:
        returned_ = exprs.empty() ? Value() : evaluator_.value(exprs[0], scope);
        return Flow::return_from_function;
      case TreeNode::Kind::call:
        call_with_block(node, scope);
        break;
      case TreeNode::Kind::include:
        enter(node, scope, [&](const Block& file) { run_file(file, context_for(node, scope)); });
        break;
      case TreeNode::Kind::import:
        if (!semantics_.macros_have_namespaces) import(node, scope);
        break;
    }
    return Flow::normal;
  }

  void write(std::string_view text, Position from, bool verbatim) {
    spend_bytes(text.size() + sizeof(Expansion::Origin));
    out_->append(text, from, verbatim, inclusion_);
  }

  template <typename Action>
  std::string text_of(const Action& action) {
    Expansion captured;
    const ScopedAssignment out(out_, &captured);
    const ScopedAssignment inclusion(inclusion_, size_t{0});
    action();
    return std::move(captured.output.text);
  }

  ScopePtr block_scope(const ScopePtr& scope) const {
    return semantics_.only_loops_have_scopes ? scope : nested_scope(scope);
  }

  Flow for_each(const TreeNode& node, const ScopePtr& scope) {
    const Expr& target = node.exprs[0];
    const auto scope_for = [&](const Value& item) {
      ScopePtr inner = semantics_.loop_variable != nullptr ? nested_scope(scope) : scope;
      evaluator_.assign(target, item, inner);
      return inner;
    };
    LoopIterator::Filter keeps;
    if (node.exprs.size() > 2) {
      keeps = [&](const Value& item) { return evaluator_.test(node.exprs[2], scope_for(item)); };
    }
    const Value items = semantics_.loop_items(evaluator_.value(node.exprs[1], scope),
                                              target.kind == Expr::Kind::sequence);
    const auto loop = std::make_shared<LoopIterator>(items, std::move(keeps));
    bool ran = false;
    for (size_t i = 0; loop->has(i); ++i) {
      const ScopePtr inner = scope_for(loop->at(i));
      if (node.open_ended) define(inner->variables, "loop", semantics_.loop_variable(loop, i));
      const Flow flow = run_block(node.blocks[0], inner);
      if (flow == Flow::return_from_function) return flow;
      ran |= flow == Flow::normal || !semantics_.else_after_early_exit;
      if (flow == Flow::break_loop) break;
    }
    if (ran || node.blocks.size() == 1) return Flow::normal;
    return run_block(node.blocks[1], block_scope(scope));
  }

  void capture(const TreeNode& node, const ScopePtr& scope) {
    const ScopePtr inner = block_scope(scope);
    const std::string text = text_of([&] { run_block(node.blocks[0], inner); });
    const Value result = with_captured(node.exprs[0], text, inner);
    if (node.exprs.size() > 1) return evaluator_.assign(node.exprs[1], result, scope);
    write(semantics_.expressions.show(result), node.where, false);
  }

  Value with_captured(const Expr& expr, Value captured, const ScopePtr& scope) const {
    return evaluator_.value(expr,
                            nested_scope(scope, {{std::string(kCaptured), std::move(captured)}}));
  }

  Value macro(const TreeNode& node, std::span<const Expr> parameters, const ScopePtr& home) {
    std::string signature;
    for (const Expr& parameter : parameters) signature += parameter.name + "? ";
    signature += node.open_ended ? "* **" : "";
    spend_bytes(sizeof(Function) + 2 * signature.size());
    const bool adds_caller = node.kind == TreeNode::Kind::macro &&
                             !semantics_.macros_have_namespaces &&
                             std::ranges::count(parameters, "caller", &Expr::name) == 0;
    // A scope holds its macros, so they must not keep it alive in turn.
    return Value::function([=, this, &node, weak_home = std::weak_ptr(home)](Arguments arguments) {
      const ScopePtr scope = nested_scope(weak_home.lock());
      if (!scope->parent) fault("the macro '{}' is called after its block has ended", node.text);
      spend(parameters.size() * (1 + parameters.size() / 16));
      const Value caller = adds_caller ? take_caller(arguments.keywords) : Value();
      const Args args = bind_arguments(node.text, signature, std::move(arguments));
      for (size_t i = 0; i < parameters.size(); ++i) {
        scope->variables.emplace_back(parameters[i].name, args[i]);
      }
      if (adds_caller) scope->variables.emplace_back("caller", caller);
      if (node.open_ended && !semantics_.macros_have_namespaces) {
        scope->variables.emplace_back("varargs", Value(args.rest, SequenceKind::tuple));
        scope->variables.emplace_back("kwargs", dict_of(args.extra));
      }
      for (size_t i = 0; i < parameters.size(); ++i) {
        Value value = args.given(i) ? args[i] : default_for(node, parameters[i], scope);
        if (semantics_.expressions.undefined_is_false) value.defined();
        scope->variables[i].second = std::move(value);
      }
      const ScopedAssignment frame(frame_, scope);
      return Value(text_of([&] { run_block(node.blocks[0], scope); }));
    });
  }

  Value function(const TreeNode& node, const ScopePtr& home) {
    std::string signature;
    Items defaults;
    for (const Expr& parameter : node.exprs) {
      const bool optional = !parameter.operands.empty();
      signature += parameter.name + (optional ? "? " : " ");
      defaults.push_back(optional ? evaluator_.value(parameter.operands[0], home) : Value());
    }
    spend_bytes(sizeof(Function) + 2 * signature.size() + defaults.size() * sizeof(Value));
    // The scope keeps the defaults, so that a list among them cannot keep the function alive.
    const std::string defaults_name = fmt::format(" defaults {}", functions_++);
    home->variables.emplace_back(defaults_name, std::move(defaults));
    return Value::function([=, this, &node, weak_home = std::weak_ptr(home)](Arguments arguments) {
      const ScopePtr scope = nested_scope(weak_home.lock());
      if (!scope->parent) fault("{}() is called after the function around it has ended", node.text);
      spend(node.exprs.size() * (1 + node.exprs.size() / 16));
      const Args args = bind_arguments(node.text, signature, std::move(arguments));
      const Items& fallbacks = scope->find(defaults_name)->sequence().items;
      for (size_t i = 0; i < node.exprs.size(); ++i) {
        scope->variables.emplace_back(node.exprs[i].name, args.given(i) ? args[i] : fallbacks[i]);
      }
      const bool returns = run_block(node.blocks[0], scope) == Flow::return_from_function;
      return returns ? std::exchange(returned_, {}) : Value();
    });
  }

  static Value take_caller(Bindings& keywords) {
    const auto found = std::ranges::find(keywords, "caller", &Bindings::value_type::first);
    if (found == keywords.end()) return Value::undefined("the macro got no 'call' block");
    Value caller = std::move(found->second);
    keywords.erase(found);
    return caller;
  }

  Value default_for(const TreeNode& node, const Expr& parameter, const ScopePtr& scope) const {
    if (!parameter.operands.empty())
      return evaluator_.value_or_undefined(parameter.operands[0], scope);
    return Value::undefined(fmt::format("{}() got no value for '{}'", node.text, parameter.name));
  }

  void call_with_block(const TreeNode& node, const ScopePtr& scope) {
    const Value caller = macro(node, {node.exprs.data(), node.exprs.size() - 1}, scope);
    write(str(with_captured(node.exprs.back(), caller, scope)), node.where, false);
  }

  // What an included or imported file sees: the variables that are set, as they are now.
  static ScopePtr context_for(const TreeNode& node, const ScopePtr& scope) {
    if (!node.with_context) return nullptr;
    Bindings seen;
    for (const Scope* outer = scope.get(); outer != nullptr; outer = outer->parent.get()) {
      spend(1 + 2 * outer->variables.size());
      std::ranges::copy_if(outer->variables, std::back_inserter(seen),
                           [](const auto& variable) { return !variable.second.is_unset(); });
    }
    return nested_scope(nullptr, std::move(seen));
  }

  // Finds the file that an include or import names, and runs `action` on it.
  void enter(const TreeNode& node, const ScopePtr& scope,
             const std::function<void(const Block&)>& action) {
    const Value names = evaluator_.value(node.exprs[0], scope);
    if (depth_ == kMaxNesting) fault("includes nest deeper than the limit of {}", kMaxNesting);
    try {
      for (const Value& name : names.is_text() ? Items{names} : items_of(names)) {
        spend(kIncludeSteps + name.text().size());
        const Block* file = load_(name.text(), *node.where.source);
        if (file == nullptr) continue;
        out_->inclusions.push_back({node.where, inclusion_});
        const ScopedAssignment inclusion(inclusion_, out_->inclusions.size());
        const ScopedAssignment depth(depth_, depth_ + 1);
        return action(*file);
      }
    } catch (Error& error) {
      const Diagnostic& first = error.diagnostics().front();
      const Note note{node.where.locate(), "included from here"};
      if (!first.where.file.empty() && std::ranges::count(first.notes, note) == 0)
        error.add_note(note);
      throw;
    }
    if (!node.optional) fault("cannot find the file {}; -I adds a folder to search", repr(names));
  }

  void import(const TreeNode& node, const ScopePtr& scope) {
    ScopePtr module;
    enter(node, scope, [&](const Block& file) {
      // Without context a file runs once, so that all its importers share its variables.
      if (!node.with_context) module = shared_modules_[&file];
      if (!module) text_of([&] { module = run_file(file, context_for(node, scope)); });
      if (!node.with_context) shared_modules_[&file] = module;
    });
    modules_.push_back(module);
    for (const Expr& taken : std::span(node.exprs).subspan(1)) {
      if (taken.kind == Expr::Kind::name) {
        Bindings exported = module->variables;
        std::erase_if(exported, [](const auto& one) { return one.first.starts_with('_'); });
        define(scope->variables, taken.name, dict_of(exported));
        continue;
      }
      spend((module->variables.size() + scope->variables.size()) / 16);
      const Value* found = find(module->variables, taken.name);
      if (found == nullptr) fail(taken.where, "that file does not define '{}'", taken.name);
      define(scope->variables, taken.operands[0].name, *found);
    }
  }

  // Looking for a file costs about as much as this many other steps.
  static constexpr size_t kIncludeSteps = 100;

  const Semantics& semantics_;
  Evaluator evaluator_;
  ScopePtr context_;
  const LoadTree& load_;
  std::vector<ScopePtr> modules_;  // kept for the macros that were taken from them
  std::map<const Block*, ScopePtr> shared_modules_;
  ScopePtr frame_;  // of the file or macro that is running: where set_global writes
  Expansion* out_ = nullptr;
  Value returned_;
  size_t functions_ = 0;
  size_t inclusion_ = 0;
  size_t depth_ = 0;
};

}  // namespace

Expansion render(const Block& tree, const Semantics& semantics, const ScopePtr& context,
                 const LoadTree& load) {
  return Renderer(semantics, context, load).run(tree);
}

}  // namespace shadergen::tool::dialect
