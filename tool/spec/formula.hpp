#pragma once

#include <memory>
#include <vector>

#include "spec/yaml.hpp"
#include "template/lang/lang.hpp"

namespace shadergen::tool::spec {

// The expression of a `derive`, a `where` or an entry of `tune` or `test`. A call that is given no
// budget has one to itself.
class Formula {
 public:
  Formula(const YamlNode& node, lang::Budget& budget);
  explicit Formula(const YamlNode& node);
  // Stands for the node's own value, even if that is text.
  struct Literal {};
  Formula(const YamlNode& node, Literal);
  ~Formula();
  Formula(const Formula&) = delete;
  Formula& operator=(const Formula&) = delete;

  Location where() const { return node_.where(); }
  const YamlNode& node() const { return node_; }
  // Null unless the node is text.
  const lang::Expr* expression() const { return expr_.get(); }
  // Of a node that is a list.
  const std::vector<std::unique_ptr<Formula>>& elements() const { return elements_; }

  lang::Value operator()(const lang::ScopePtr& scope, lang::Budget& budget) const;
  lang::Value operator()(const lang::ScopePtr& scope) const;

 private:
  void parse(lang::Budget& budget);

  const YamlNode& node_;
  Source text_;
  std::unique_ptr<const lang::Expr> expr_;  // points into `text_`
  std::vector<std::unique_ptr<Formula>> elements_;
};

}  // namespace shadergen::tool::spec
