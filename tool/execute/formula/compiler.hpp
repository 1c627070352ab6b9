#pragma once

#include <deque>
#include <variant>

#include "execute/formula/reduction.hpp"
#include "execute/formula/tensor_formula.hpp"

namespace shadergen::tool::formula {

// Turns a formula into closures, which are good while it lives. The parts that read no index and
// no tensor are left to the spec's own evaluator, so they can be any expression.
class Compiler {
 public:
  Compiler(const TensorFormula& formula, const std::vector<uint64_t>& shape,
           const FormulaInputs& inputs);

  // These two throw an Error at the formula's line.
  Numeric number();
  // A single number counts as a list of one.
  std::vector<Numeric> list();
  // One for each axis, starting at zero.
  const std::vector<Variable>& indices() const { return indices_; }

 private:
  struct Term;
  using Terms = std::vector<Term>;
  // A tensor with none, some or all of its indices.
  struct Subarray {
    std::string name;
    const Array* array;
    std::vector<Numeric> indices;
  };
  struct Helper {
    size_t index;
  };
  struct Term : std::variant<lang::Value, Numeric, Terms, Subarray, Helper> {
    using variant::variant;
  };
  struct Names {
    lang::ScopePtr constants;
    std::map<std::string, Term> varying;
  };

  Names names_for(size_t helpers) const;
  static Names with(Names names, const lang::Expr& target, const Term& value);
  static void bind(Names& names, const std::string& name, const Term& value);
  Variable new_variable() { return &variables_.emplace_back(); }

  Term term(const spec::Formula& formula, const Names& names);
  Term term(const lang::Expr& expr, const Names& names);
  Terms terms(std::span<const lang::Expr> exprs, const Names& names);
  Term subscript(const lang::Expr& expr, const Names& names);
  Term indexed(const Term& subject, const Term& index);
  Term expanded(Helper helper, const Terms& arguments);
  Term conditional(const lang::Expr& expr, const Names& names);
  Term logic(const lang::Expr& expr, const Names& names);
  Numeric comparison(const lang::Expr& expr, const Names& names);
  Term call(const lang::Expr& expr, const Names& names);
  Numeric reduction(const std::string& name, std::span<const lang::Expr> arguments,
                    const Names& names);
  void unroll(const lang::Expr& expr, size_t clause, const Names& names, Terms& to);
  Series series(const lang::Expr& expr, size_t clause, const Names& names);
  Series each_of(const lang::Expr& items, const Names& names,
                 const std::function<Series(const Term&)>& body);
  Series each_of(const Term& items, const std::function<Series(const Term&)>& body);

  Numeric numeric(const Term& term);
  std::vector<Numeric> numerics(const Terms& terms);
  static std::optional<Terms> items_in(const Term& term);

  const TensorFormula& formula_;
  const std::vector<uint64_t>& shape_;
  const FormulaInputs& inputs_;
  const Arithmetic arithmetic_;
  lang::Budget budget_{lang::kMaxSteps, "one formula"};
  std::deque<Approximate> variables_;
  std::vector<Variable> indices_;
  Names outermost_;
  double iterations_ = 0;
};

}  // namespace shadergen::tool::formula
