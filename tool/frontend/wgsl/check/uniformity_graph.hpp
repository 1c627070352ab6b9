#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "frontend/wgsl/ast/program.hpp"

namespace shadergen::tool::wgsl {

// An edge says: for this node to be uniform, that one must be.
class UniformityGraph {
 public:
  using Node = uint32_t;

  // The first nodes are a function's inputs, through which its callers see it.
  static constexpr Node kNonUniform = 0;
  static constexpr Node kStart = 1;  // control flow on entry
  static constexpr Node parameter(uint32_t i) { return 2 + 2 * i; }
  static constexpr Node contents(uint32_t i) { return 3 + 2 * i; }

  // An input that a search reached, with what lay on the way.
  struct Reached {
    Node input;
    const Expr* branch;  // the first condition
    const Expr* source;  // the last expression
  };

  void reset(uint32_t parameters) {
    inputs_ = parameter(parameters);
    nodes_.assign(inputs_, {});
    edges_.assign(1, {});
  }

  Node add(const Expr* expr = nullptr, bool branch = false) {
    nodes_.push_back({.expr = expr, .branch = branch});
    return static_cast<Node>(nodes_.size() - 1);
  }

  void link(Node from, Node to) {
    edges_.push_back({to, nodes_[from].first_edge});
    nodes_[from].first_edge = static_cast<uint32_t>(edges_.size() - 1);
  }

  Node join(Node a, Node b) {
    if (a == b) return a;
    const Node both = add();
    link(both, a);
    link(both, b);
    return both;
  }

  size_t size() const { return nodes_.size(); }

  // Searches pass over the nodes that earlier ones saw, until this is called.
  void forget() { ++epoch_; }

  std::vector<Reached> search(Node start) {
    std::vector<Reached> found;
    queue_.assign(1, {start, nullptr, nullptr});
    for (size_t next = 0; next < queue_.size(); ++next) {
      Reached at = queue_[next];
      Record& node = nodes_[at.input];
      if (node.seen == epoch_) continue;
      if (at.input < inputs_) found.push_back(at);
      // Every requirement that reaches non-uniformity is a finding of its own.
      if (at.input != kNonUniform) node.seen = epoch_;
      if (node.branch && at.branch == nullptr) at.branch = node.expr;
      if (!node.branch && node.expr != nullptr) at.source = node.expr;
      for (uint32_t e = node.first_edge; e != 0; e = edges_[e].next) {
        queue_.push_back({edges_[e].to, at.branch, at.source});
      }
    }
    return found;
  }

 private:
  struct Record {
    uint32_t first_edge = 0;
    uint32_t seen = 0;
    const Expr* expr = nullptr;
    bool branch = false;
  };
  struct Edge {
    Node to = 0;
    uint32_t next = 0;
  };

  std::vector<Record> nodes_;
  std::vector<Edge> edges_;
  std::vector<Reached> queue_;
  uint32_t inputs_ = 0;
  uint32_t epoch_ = 1;
};

}  // namespace shadergen::tool::wgsl
