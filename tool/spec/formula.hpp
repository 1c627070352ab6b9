#pragma once

#include <optional>

#include "spec/yaml.hpp"
#include "template/lang/evaluator.hpp"
#include "template/lang/parser.hpp"

namespace shadergen::tool::spec {

// The expression of a `derive`, a `where` or an entry of `tune`.
class Formula {
 public:
  explicit Formula(const YamlNode& node) : node_(node), text_{"formula", node.text} {
    if (node.scalar.is_text()) expr_ = in_spec([&] { return lang::parse_expression(text_); });
    for (const YamlPtr& item : node.items) elements_.push_back(std::make_unique<Formula>(*item));
  }

  Location where() const { return node_.where(); }

  lang::Value operator()(const lang::ScopePtr& scope) const {
    // The copy makes lists of iterators, so that a result can be used any number of times.
    if (expr_) {
      return in_spec(
          [&] { return deep_copy(lang::Evaluator(lang::kPython).value(*expr_, scope)); });
    }
    if (node_.kind != YamlNode::Kind::list) return node_.value();
    lang::Items items;
    for (const auto& element : elements_) items.push_back((*element)(scope));
    return items;
  }

 private:
  template <typename Action>
  std::invoke_result_t<Action> in_spec(const Action& action) const {
    try {
      return action();
    } catch (Error& error) {
      error.move_to(node_.where());
      throw;
    }
  }

  const YamlNode& node_;
  Source text_;
  std::optional<lang::Expr> expr_;
  std::vector<std::unique_ptr<Formula>> elements_;
};

}  // namespace shadergen::tool::spec
