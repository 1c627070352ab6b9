#include "dialect/renderer.hpp"

#include <algorithm>

namespace shadergen::tool::dialect {
namespace {

using namespace lang;

enum class Flow { onward, leave_loop, next_turn };

// Gives a variable a value until the end of the C++ scope.
template <typename T>
class Override {
 public:
  Override(T& variable, T value)
      : variable_(variable), old_(std::exchange(variable, std::move(value))) {}
  ~Override() { variable_ = std::move(old_); }
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;

 private:
  T& variable_;
  T old_;
};

class Renderer {
 public:
  Renderer(const Rules& rules, ScopePtr context, const LoadTree& load)
      : rules_(rules), evaluator_(rules.meaning), context_(std::move(context)), load_(load) {}

  Expansion run(const Block& tree) {
    Expansion result;
    out_ = &result;
    run_file(tree, context_);
    return result;
  }

 private:
  // Returns the scope of the file's own variables.
  ScopePtr run_file(const Block& tree, ScopePtr outer) {
    if (rules_.macros_have_namespaces) {
      outer = nested_scope(outer, macros_of(tree)->variables);
    }
    ScopePtr scope = nested_scope(std::move(outer));
    const Override frame(frame_, scope);
    run_block(tree, scope);
    return scope;
  }

  // Tera's macros see the parameters, each other, and what their file imports.
  ScopePtr macros_of(const Block& tree) {
    ScopePtr scope = modules_.emplace_back(nested_scope(context_));
    for (const Node& node : tree) {
      spend(1);
      if (node.kind == Node::Kind::macro) {
        define(scope->variables, fmt::format("self::{}", node.text),
               macro(node, node.exprs, scope));
      } else if (node.kind == Node::Kind::import) {
        const auto take = [&](const Block& file) {
          for (const auto& [name, value] : macros_of(file)->variables) {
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
    for (const Node& node : nodes) {
      const Flow flow = located(node.where, [&] {
        const Recursion recursion;
        return run_node(node, scope);
      });
      if (flow != Flow::onward) return flow;
    }
    return Flow::onward;
  }

  Flow run_node(const Node& node, const ScopePtr& scope) {
    const std::vector<Expr>& exprs = node.exprs;
    switch (node.kind) {
      case Node::Kind::text:
        write(node.text, node.where, true);
        break;
      case Node::Kind::output:
        write(rules_.meaning.show(evaluator_.value(exprs[0], scope)), node.where, false);
        break;
      case Node::Kind::evaluate:
        evaluator_.value(exprs[0], scope);
        break;
      case Node::Kind::assign:
      case Node::Kind::assign_global: {
        const Value value = rules_.meaning.undefined_is_false
                                ? evaluator_.value(exprs.back(), scope)
                                : evaluator_.maybe(exprs.back(), scope);
        for (size_t i = 0; i + 1 < exprs.size(); ++i) {
          evaluator_.assign(exprs[i], value, node.kind == Node::Kind::assign ? scope : frame_);
        }
        break;
      }
      case Node::Kind::check:
        if (evaluator_.test(exprs[0], scope)) break;
        fault("assertion failed{}",
              exprs.size() > 1 ? ": " + str(evaluator_.value(exprs[1], scope)) : "");
      case Node::Kind::branch:
        for (size_t i = 0; i < node.blocks.size(); ++i) {
          if (i == exprs.size() || evaluator_.test(exprs[i], scope)) {
            return run_block(node.blocks[i], scope);
          }
        }
        break;
      case Node::Kind::for_each:
        return for_each(node, scope);
      case Node::Kind::repeat:
        while (evaluator_.test(exprs[0], scope)) {
          if (run_block(node.blocks[0], scope) == Flow::leave_loop) break;
        }
        break;
      case Node::Kind::leave_loop:
        return Flow::leave_loop;
      case Node::Kind::next_turn:
        return Flow::next_turn;
      case Node::Kind::with: {
        const ScopePtr inner = nested_scope(scope);
        for (size_t i = 0; i < exprs.size(); i += 2) {
          evaluator_.assign(exprs[i], evaluator_.maybe(exprs[i + 1], scope), inner);
        }
        return run_block(node.blocks[0], inner);
      }
      case Node::Kind::capture:
        capture(node, scope);
        break;
      case Node::Kind::macro:
        if (rules_.macros_have_namespaces) break;
        define(scope->variables, node.text, macro(node, exprs, scope));
        break;
      case Node::Kind::call:
        call_with_block(node, scope);
        break;
      case Node::Kind::include:
        enter(node, scope,
              [&](const Block& file) { run_file(file, node.with_context ? scope : nullptr); });
        break;
      case Node::Kind::import:
        if (!rules_.macros_have_namespaces) import(node, scope);
        break;
    }
    return Flow::onward;
  }

  void write(std::string_view text, Position from, bool verbatim) {
    spend_bytes(text.size() + sizeof(Expansion::Origin));
    out_->append(text, from, verbatim, inclusion_);
  }

  template <typename Action>
  std::string text_of(const Action& action) {
    Expansion captured;
    const Override out(out_, &captured);
    const Override inclusion(inclusion_, size_t{0});
    action();
    return std::move(captured.output.text);
  }

  Flow for_each(const Node& node, const ScopePtr& scope) {
    const Expr& target = node.exprs[0];
    const auto scope_for = [&](const Value& item) {
      ScopePtr inner = rules_.loop_variable != nullptr ? nested_scope(scope) : scope;
      evaluator_.assign(target, item, inner);
      return inner;
    };
    Items items = rules_.loop_items(evaluator_.value(node.exprs[1], scope),
                                    target.kind == Expr::Kind::sequence);
    if (node.exprs.size() > 2) {
      std::erase_if(items, [&](const Value& item) {
        return !evaluator_.test(node.exprs[2], scope_for(item));
      });
    }
    for (size_t i = 0; i < items.size(); ++i) {
      const ScopePtr inner = scope_for(items[i]);
      if (node.open_ended) define(inner->variables, "loop", rules_.loop_variable(items, i));
      if (run_block(node.blocks[0], inner) == Flow::leave_loop) break;
    }
    if (!items.empty() || node.blocks.size() == 1) return Flow::onward;
    return run_block(node.blocks[1], nested_scope(scope));
  }

  void capture(const Node& node, const ScopePtr& scope) {
    const ScopePtr inner = nested_scope(scope);
    const std::string text = text_of([&] { run_block(node.blocks[0], inner); });
    define(inner->variables, kCaptured, text);
    const Value result = evaluator_.value(node.exprs[0], inner);
    if (node.exprs.size() > 1) return evaluator_.assign(node.exprs[1], result, scope);
    write(rules_.meaning.show(result), node.where, false);
  }

  Value macro(const Node& node, std::span<const Expr> parameters, const ScopePtr& home) {
    std::string signature;
    for (const Expr& parameter : parameters) signature += parameter.name + "? ";
    signature += node.open_ended ? "* **" : "";
    // A scope holds its macros, so they must not keep it alive in turn.
    return Value::function([=, this, &node, weak_home = std::weak_ptr(home)](Arguments arguments) {
      const ScopePtr scope = nested_scope(weak_home.lock());
      if (!scope->parent) fault("the macro '{}' is called after its block has ended", node.text);
      std::erase_if(arguments.keywords, [&](const auto& keyword) {
        if (keyword.first == "caller") scope->variables.push_back(keyword);
        return keyword.first == "caller";
      });
      const Args args = bind_arguments(node.text, signature, std::move(arguments));
      for (size_t i = 0; i < parameters.size(); ++i) {
        define(scope->variables, parameters[i].name, argument(node, parameters[i], args[i], scope));
      }
      if (node.open_ended) {
        define(scope->variables, "varargs", Value(args.rest, Shape::tuple));
        define(scope->variables, "kwargs", dict_of(args.extra));
      }
      const Override frame(frame_, scope);
      return Value(text_of([&] { run_block(node.blocks[0], scope); }));
    });
  }

  Value argument(const Node& node, const Expr& parameter, const Value& given,
                 const ScopePtr& scope) {
    if (given.is_defined()) return given;
    if (!parameter.operands.empty()) return evaluator_.maybe(parameter.operands[0], scope);
    Value missing =
        Value::undefined(fmt::format("{}() got no value for '{}'", node.text, parameter.name));
    return rules_.meaning.undefined_is_false ? missing.defined() : missing;
  }

  void call_with_block(const Node& node, const ScopePtr& scope) {
    Expr call = node.exprs.back();
    Expr& caller = call.operands.emplace_back(
        Expr{.kind = Expr::Kind::keyword, .where = node.where, .name = "caller"});
    const std::span parameters(node.exprs.data(), node.exprs.size() - 1);
    caller.operands.push_back({.where = node.where, .value = macro(node, parameters, scope)});
    write(str(evaluator_.value(call, scope)), node.where, false);
  }

  // Finds the file that an include or import names, and runs `action` on it.
  void enter(const Node& node, const ScopePtr& scope,
             const std::function<void(const Block&)>& action) {
    const Value names = evaluator_.value(node.exprs[0], scope);
    if (depth_ == kMaxNesting) fault("includes nest deeper than the limit of {}", kMaxNesting);
    try {
      for (const Value& name : names.is_text() ? Items{names} : items_of(names)) {
        spend(kIncludeSteps);
        const Block* file = load_(name.text(), *node.where.source);
        if (file == nullptr) continue;
        out_->inclusions.push_back({node.where, inclusion_});
        const Override inclusion(inclusion_, out_->inclusions.size());
        const Override depth(depth_, depth_ + 1);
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

  void import(const Node& node, const ScopePtr& scope) {
    ScopePtr module;
    enter(node, scope, [&](const Block& file) {
      text_of([&] { module = run_file(file, node.with_context ? scope : nullptr); });
    });
    modules_.push_back(module);
    for (const Expr& taken : std::span(node.exprs).subspan(1)) {
      if (taken.kind == Expr::Kind::name) {
        define(scope->variables, taken.name, dict_of(module->variables));
        continue;
      }
      const Value* found = find(module->variables, taken.name);
      if (found == nullptr) fail(taken.where, "that file does not define '{}'", taken.name);
      define(scope->variables, taken.operands[0].name, *found);
    }
  }

  // Looking for a file costs about as much as this many other steps.
  static constexpr size_t kIncludeSteps = 100;

  const Rules& rules_;
  Evaluator evaluator_;
  ScopePtr context_;
  const LoadTree& load_;
  std::vector<ScopePtr> modules_;  // kept for the macros that were taken from them
  ScopePtr frame_;                 // of the file or macro that is running: where set_global writes
  Expansion* out_ = nullptr;
  size_t inclusion_ = 0;
  size_t depth_ = 0;
};

}  // namespace

Expansion render(const Block& tree, const Rules& rules, const ScopePtr& context,
                 const LoadTree& load) {
  return Renderer(rules, context, load).run(tree);
}

}  // namespace shadergen::tool::dialect
