#include <algorithm>
#include <map>

#include "template/dialects/jinja2/jinja2.hpp"
#include "template/lang/meter.hpp"

// Jinja decides before it runs which names belong to a frame: a file, or the body of a loop, a
// macro or another block but `if`. A name that a frame sets before it reads it, and that no frame
// around it mentions, is the frame's own from its start. So the blocks above the `set` do not see a
// parameter of that name.
namespace shadergen::tool::dialect {
namespace {

using lang::Expr;

// The names that a frame, or one branch of an `if` in it, mentions.
class FrameSymbols {
 public:
  explicit FrameSymbols(const FrameSymbols* outer) : outer_(outer) {}

  // `holder` is null for a file.
  void add_frame(Block& nodes, const TreeNode* holder) {
    if (holder != nullptr) add_bound_names(*holder, nodes);
    add_block(nodes);
    add_inner_frames(nodes);
    TreeNode declaration{.kind = TreeNode::Kind::declare};
    for (const auto& [name, use] : names_) {
      if (!use.owned) continue;
      declaration.where = nodes[0].where;
      declaration.exprs.push_back({.kind = Expr::Kind::name, .name = name});
    }
    if (!declaration.exprs.empty()) nodes.insert(nodes.begin(), std::move(declaration));
  }

 private:
  struct Use {
    bool owned = false;
    bool set = false;
  };

  bool knows(const std::string& name) const {
    return names_.contains(name) || (outer_ != nullptr && outer_->knows(name));
  }

  void mention(const std::string& name, Use use) {
    lang::spend(1);
    use.owned = use.owned && !knows(name);
    names_.try_emplace(name, use).first->second.set |= use.set;
  }

  void read(const Expr& expr) {
    if (expr.kind == Expr::Kind::name) mention(expr.name, {});
    for (const Expr& operand : expr.operands) read(operand);
  }

  void write(const Expr& target) {
    if (target.kind == Expr::Kind::name) return mention(target.name, {true, true});
    if (target.kind != Expr::Kind::sequence) return read(target);
    for (const Expr& part : target.operands) write(part);
  }

  void add_bound_names(const TreeNode& holder, const Block& nodes) {
    const std::vector<Expr>& exprs = holder.exprs;
    if (holder.kind == TreeNode::Kind::for_each && &nodes == holder.blocks.data()) read(exprs[0]);
    if (holder.kind == TreeNode::Kind::with) {
      for (size_t i = 0; i < exprs.size(); i += 2) read(exprs[i]);
    }
    if (holder.kind == TreeNode::Kind::macro || holder.kind == TreeNode::Kind::call) {
      for (const Expr& parameter : exprs) {
        if (parameter.kind == Expr::Kind::keyword) mention(parameter.name, {});
        read(parameter);
      }
    }
  }

  void add_block(const Block& nodes) {
    for (const TreeNode& node : nodes) add_node(node);
  }

  void add_node(const TreeNode& node) {
    const std::vector<Expr>& exprs = node.exprs;
    switch (node.kind) {
      case TreeNode::Kind::assign:
        read(exprs[1]);
        return write(exprs[0]);
      case TreeNode::Kind::branch:
        return add_branches(node);
      case TreeNode::Kind::for_each:
        return read(exprs[1]);
      case TreeNode::Kind::with:
        for (size_t i = 1; i < exprs.size(); i += 2) read(exprs[i]);
        return;
      case TreeNode::Kind::capture:
        return exprs.size() > 1 ? write(exprs[1]) : read(exprs[0]);
      case TreeNode::Kind::macro:
        return mention(std::string(node.text), {true, true});
      case TreeNode::Kind::call:
        return read(exprs.back());
      case TreeNode::Kind::import:
        read(exprs[0]);
        for (size_t i = 1; i < exprs.size(); ++i) {
          write(exprs[i].operands.empty() ? exprs[i] : exprs[i].operands[0]);
        }
        return;
      default:
        for (const Expr& expr : exprs) read(expr);
    }
  }

  // A name becomes the frame's own only if the `if`, some `elif` and the `else` all set it.
  void add_branches(const TreeNode& node) {
    read(node.exprs[0]);
    std::array<FrameSymbols, 3> branches{FrameSymbols(this), FrameSymbols(this),
                                         FrameSymbols(this)};
    for (size_t i = 0; i < node.blocks.size(); ++i) {
      FrameSymbols& branch = branches[i == 0 ? 0 : i < node.exprs.size() ? 1 : 2];
      if (i < node.exprs.size()) branch.read(node.exprs[i]);
      branch.add_block(node.blocks[i]);
    }
    for (auto branch = branches.rbegin(); branch != branches.rend(); ++branch) {
      for (const auto& entry : branch->names_) {
        const bool always_set = std::ranges::all_of(branches, [&](const FrameSymbols& each) {
          const auto found = each.names_.find(entry.first);
          return found != each.names_.end() && found->second.set;
        });
        mention(entry.first, {entry.second.owned && always_set, entry.second.set});
      }
    }
  }

  void add_inner_frames(Block& nodes) const {
    for (TreeNode& node : nodes) {
      for (Block& block : node.blocks) {
        if (node.kind == TreeNode::Kind::branch) {
          add_inner_frames(block);
        } else {
          FrameSymbols(this).add_frame(block, &node);
        }
      }
    }
  }

  const FrameSymbols* outer_;
  std::map<std::string, Use> names_;
};

}  // namespace

void declare_jinja_frames(Block& file) { FrameSymbols(nullptr).add_frame(file, nullptr); }

}  // namespace shadergen::tool::dialect
