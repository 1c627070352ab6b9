#include "spec/formula.hpp"

#include "template/lang/expression.hpp"
#include "template/lang/meter.hpp"

namespace shadergen::tool::spec {
namespace {

// A fault's place in the formula's own text would mean nothing to a reader of the spec.
template <typename Action>
auto reported_at(const YamlNode& node, const Action& action) {
  try {
    return action();
  } catch (Error& error) {
    error.move_to(node.where());
    if (error.diagnostics()[0].text.ends_with("is never closed"))
      error.add_note(
          {.text = "inside YAML's [...] or {...}, quote an expression that has a comma"});
    throw;
  }
}

}  // namespace

Formula::Formula(const YamlNode& node, lang::Budget& budget)
    : node_(node), text_{"formula", node.text} {
  parse(budget);
}

Formula::Formula(const YamlNode& node) : node_(node), text_{"formula", node.text} {
  lang::Budget budget;
  parse(budget);
}

Formula::Formula(const YamlNode& node, Literal) : node_(node) {}

Formula::~Formula() = default;

void Formula::parse(lang::Budget& budget) {
  if (node_.scalar.is_text()) {
    expr_ = std::make_unique<const lang::Expr>(
        reported_at(node_, [&] { return parse_expression(text_, budget); }));
  }
  for (const YamlPtr& item : node_.items) {
    elements_.push_back(std::make_unique<Formula>(*item, budget));
  }
}

lang::Value Formula::operator()(const lang::ScopePtr& scope, lang::Budget& budget) const {
  const lang::Meter meter(budget);
  // The copy makes lists of iterators, so that a result can be used any number of times.
  if (expr_) return reported_at(node_, [&] { return deep_copy(evaluate(*expr_, scope, budget)); });
  if (node_.kind != YamlNode::Kind::list) return node_.value();
  lang::Items items;
  for (const auto& element : elements_) items.push_back((*element)(scope, budget));
  return items;
}

lang::Value Formula::operator()(const lang::ScopePtr& scope) const {
  lang::Budget budget;
  return (*this)(scope, budget);
}

}  // namespace shadergen::tool::spec
