#include "template/dialects/outline.hpp"

#include "template/dialects/tree.hpp"

namespace shadergen::tool {
namespace {

using dialect::Block;

void add_names(const lang::Expr& expr, Outline& to) {
  if (expr.kind == lang::Expr::Kind::name) to.names.insert(expr.name);
  for (const lang::Expr& operand : expr.operands) add_names(operand, to);
}

void add_file_names(const lang::Expr& expr, Outline& to) {
  if (expr.kind == lang::Expr::Kind::constant && expr.value.is_text()) {
    to.files.push_back(expr.value.text());
  } else if (expr.kind == lang::Expr::Kind::sequence) {
    for (const lang::Expr& operand : expr.operands) add_file_names(operand, to);
  } else {
    to.complete = false;
  }
}

void add_outline(const Block& nodes, Outline& to) {
  using Kind = dialect::TreeNode::Kind;
  for (const dialect::TreeNode& node : nodes) {
    if (node.kind == Kind::include || node.kind == Kind::import) add_file_names(node.exprs[0], to);
    for (const lang::Expr& expr : node.exprs) add_names(expr, to);
    for (const Block& block : node.blocks) add_outline(block, to);
  }
}

}  // namespace

Outline outline_of(const Block& tree) {
  Outline outline;
  add_outline(tree, outline);
  return outline;
}

}  // namespace shadergen::tool
