#pragma once

#include <memory>
#include <vector>

#include "spec/yaml.hpp"
#include "template/lang/lang.hpp"

namespace shadergen::tool::spec {

// The expression of a `derive`, a `where` or an entry of `tune`. A call that is given no budget
// has one to itself.
class Formula {
 public:
  Formula(const YamlNode& node, lang::Budget& budget);
  explicit Formula(const YamlNode& node);
  ~Formula();
  Formula(const Formula&) = delete;
  Formula& operator=(const Formula&) = delete;

  Location where() const { return node_.where(); }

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
