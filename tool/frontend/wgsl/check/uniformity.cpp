#include <algorithm>
#include <map>
#include <tuple>

#include "base/scoped_assignment.hpp"
#include "frontend/wgsl/ast/builtins.hpp"
#include "frontend/wgsl/ast/limits.hpp"
#include "frontend/wgsl/check/analyses.hpp"
#include "frontend/wgsl/check/uniformity_graph.hpp"

namespace shadergen::tool::wgsl {
namespace {

using Graph = UniformityGraph;
using Node = Graph::Node;

// A node that must be uniform.
struct Requirement {
  Node node;
  const Expr* builtin;          // the call that asks for it, perhaps in another function
  const Expr* call = nullptr;   // the call in this function that leads there
  const Expr* value = nullptr;  // its argument, if the requirement is not on control flow
};

// What callers need to know of a function, in terms of its inputs.
struct FunctionSummary {
  std::vector<Requirement> requirements;
  std::vector<Node> result;
  std::vector<std::vector<Node>> contents;  // by parameter: of a function-space pointer on return
};

std::vector<uint32_t> without_repeats(std::vector<uint32_t> ids) {
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return ids;
}

// The specification's analysis, for one scope: the workgroup or the subgroup.
class Uniformity {
 public:
  Uniformity(Program& program, bool subgroup)
      : program_(program),
        subgroup_(subgroup),
        variables_(program.decls.size()),
        values_(program.decls.size()) {}

  void function(DeclId id) {
    const Decl& decl = *(function_ = &program_.decls[id]);
    const auto parameters = program_[decl.children];
    graph_.reset(decl.children.count);
    requirements_.clear();
    outputs_.clear();
    result_ = graph_.add();
    for (uint32_t i = 0; i < parameters.size(); ++i) {
      const Decl& parameter = program_.decls[parameters[i]];
      values_[parameters[i]] = decl.stage == Stage::none     ? Graph::parameter(i)
                               : is_uniform_input(parameter) ? Graph::kStart
                                                             : Graph::kNonUniform;
      if (parameter.type->space != AddressSpace::function) continue;
      variables_[parameters[i]] = Graph::contents(i);
      outputs_[parameters[i]] = graph_.add();
    }
    statement(Graph::kStart, decl.body);
    if (falls_through(decl.body)) leave();
    summaries_[id] = summarise();
  }

 private:
  // Where the ways through a statement meet. It follows only the variables that can change on the
  // way there, so a branch costs nothing for the others.
  struct MergePoint {
    std::vector<DeclId> variables;
    std::vector<Node> merged;  // empty until control arrives
    bool reached = false;
  };

  bool is_uniform_input(const Decl& input) const {
    if (input.type->decl != 0) {
      return std::ranges::all_of(
          program_[program_.decls[input.type->decl].children],
          [&](DeclId member) { return is_uniform_input(program_.decls[member]); });
    }
    using enum BuiltinValue::Uniform;
    return function_->stage == Stage::compute &&
           input.builtin->uniform >= (subgroup_ ? in_subgroup : always);
  }

  void spend(size_t steps) {
    steps_ += steps;
    if (steps_ > limit::kAnalysisSteps) {
      program_.fail(function_->offset, "uniformity analysis takes more than the limit of {} steps",
                    limit::kAnalysisSteps);
    }
  }

  bool falls_through(StmtId id) const { return program_.stmts[id].falls_through(); }

  bool is_local(const Expr& view) const {
    return (view.is_reference() ? view.space : view.type->space) == AddressSpace::function;
  }

  void assign(const Expr& view, Node value) {
    if (!is_local(view)) return;
    Node& variable = variables_[view.root];
    variable = view.partial ? graph_.join(variable, value) : value;
  }

  // For the variables declared before an offset that the expressions may write.
  MergePoint meeting(ArenaRange exprs, uint32_t declared_before) {
    std::vector<DeclId> roots;
    for (const Expr& expr : program_.exprs_in(exprs)) {
      if (expr.root != 0 && (expr.written || expr.type->is(TypeKind::pointer)) && is_local(expr) &&
          program_.decls[expr.root].offset < declared_before) {
        roots.push_back(expr.root);
      }
    }
    spend(exprs.count / 8 + roots.size());
    return {without_repeats(std::move(roots))};
  }

  std::vector<Node> held(const MergePoint& at) {
    spend(at.variables.size());
    std::vector<Node> nodes;
    nodes.reserve(at.variables.size());
    for (const DeclId id : at.variables) nodes.push_back(variables_[id]);
    return nodes;
  }

  void restore(const MergePoint& at, const std::vector<Node>& nodes) {
    for (size_t i = 0; i < nodes.size(); ++i) variables_[at.variables[i]] = nodes[i];
  }

  void arrive(MergePoint& at) {
    const std::vector<Node> earlier = std::exchange(at.merged, held(at));
    for (size_t i = 0; i < earlier.size(); ++i) {
      at.merged[i] = graph_.join(earlier[i], at.merged[i]);
    }
    at.reached = true;
  }

  void resume(const MergePoint& at) { restore(at, at.merged); }

  void leave() {
    for (const auto& [parameter, output] : outputs_) graph_.link(output, variables_[parameter]);
  }

  Node labelled(Node node, const Expr& expr, bool branch = false) {
    const Node label = graph_.add(&expr, branch);
    graph_.link(label, node);
    return label;
  }

  Node condition(Node flow, ExprId id) {
    return labelled(value(flow, id), program_.exprs[id], true);
  }

  // What is read through a reference or pointer whose own node is `address`.
  Node contents(Node address, const Expr& view) {
    if (is_local(view)) return graph_.join(address, variables_[view.root]);
    const Access access = view.is_reference() ? view.access : view.type->access;
    return access == Access::read ? address : labelled(Graph::kNonUniform, view);
  }

  Node value(Node flow, ExprId id) {
    const Expr& expr = program_.exprs[id];
    const Node node = unread(flow, expr);
    return expr.read ? contents(node, expr) : node;
  }

  // For a reference, which memory it views and not what that holds.
  Node unread(Node flow, const Expr& expr) {
    if (expr.phase != Phase::runtime) return flow;
    switch (expr.kind) {
      case ExprKind::name: {
        if (program_.decls[expr.decl].kind == DeclKind::variable) return flow;
        const Node known = values_[expr.decl];
        return known == Graph::kNonUniform ? labelled(known, expr) : graph_.join(flow, known);
      }
      case ExprKind::call:
        return user_call(flow, expr);
      case ExprKind::builtin:
      case ExprKind::construct:
        return builtin_call(flow, expr);
      default:
        break;
    }
    if (is_short_circuit(expr.op)) {
      const Node decided = condition(flow, expr.left);
      // The right operand's expressions lie between the two operands in the arena.
      MergePoint end = meeting({expr.left + 1, expr.right - expr.left}, expr.offset);
      arrive(end);
      const Node right = value(decided, expr.right);
      arrive(end);
      resume(end);
      return right;
    }
    const Node left = value(flow, expr.left);
    return expr.right != 0 ? graph_.join(left, value(flow, expr.right)) : left;
  }

  Node builtin_call(Node flow, const Expr& call) {
    Node result = flow;
    Node last = flow;
    for (const ExprId arg : program_[call.args]) {
      // The memory behind a pointer is accounted for below.
      const Expr& expr = program_.exprs[arg];
      last = expr.type->is(TypeKind::pointer) ? unread(flow, expr) : value(flow, arg);
      result = graph_.join(result, last);
    }
    if (call.kind == ExprKind::construct) return result;
    const Overload& overload = overload_of(call);
    const Fn fn = overload.fn;
    const bool collective = subgroup_ ? is_subgroup(fn) : is_barrier(fn) || is_derivative(fn);
    if (collective && call.severity != FilterSeverity::off) {
      requirements_.push_back({flow, &call, &call});
      if (fn == Fn::uniform_load || overload.signature.parameters[1].role == TypePattern::delta) {
        requirements_.push_back(
            {last, &call, &call, &program_.argument(call, call.args.count - 1)});
      }
    }
    if (subgroup_ && (fn == Fn::subgroup_reduce || fn == Fn::subgroup_agree)) return result;
    const bool varies =
        is_subgroup(fn) || is_atomic(fn) || is_derivative(fn) ||
        (fn == Fn::texture_load && program_.argument(call, 0).type->access == Access::read_write);
    return varies ? labelled(Graph::kNonUniform, call) : result;
  }

  Node user_call(Node flow, const Expr& call) {
    const FunctionSummary& summary = summaries_[program_.exprs[call.left].decl];
    std::vector<Node> inputs{labelled(Graph::kNonUniform, call), flow};
    for (const ExprId arg : program_[call.args]) inputs.insert(inputs.end(), 2, value(flow, arg));
    for (uint32_t i = 0; i < call.args.count; ++i) {
      const Expr& arg = program_.argument(call, i);
      if (arg.type->is(TypeKind::pointer)) {
        inputs[Graph::contents(i)] = contents(inputs[Graph::parameter(i)], arg);
      }
    }
    for (const Requirement& inner : summary.requirements) {
      const Expr* arg =
          inner.node == Graph::kStart ? nullptr : &program_.argument(call, inner.node / 2 - 1);
      requirements_.push_back({inputs[inner.node], inner.builtin, &call, arg});
    }
    const auto combined = [&](Node node, const std::vector<Node>& sources) {
      spend(sources.size());
      for (const Node source : sources) node = graph_.join(node, inputs[source]);
      return node;
    };
    for (uint32_t i = 0; i < call.args.count; ++i) {
      const Expr& arg = program_.argument(call, i);
      if (arg.type->space != AddressSpace::function) continue;
      assign(arg, combined(inputs[Graph::parameter(i)], summary.contents[i]));
    }
    return combined(flow, summary.result);
  }

  // Returns the control flow after the statement.
  Node statement(Node flow, StmtId id) {
    const Stmt& stmt = program_.stmts[id];
    switch (stmt.kind) {
      case StmtKind::block:
        for (const StmtId child : program_[stmt.children]) {
          flow = statement(flow, child);
          if (!falls_through(child)) break;
        }
        return flow;
      case StmtKind::declare: {
        const Decl& decl = program_.decls[stmt.decl];
        (decl.kind == DeclKind::variable ? variables_ : values_)[stmt.decl] =
            value(flow, decl.init);
        return flow;
      }
      case StmtKind::assign:
      case StmtKind::increment: {
        const Node target = value(flow, stmt.target);
        assign(program_.exprs[stmt.target], graph_.join(target, value(flow, stmt.expr)));
        return flow;
      }
      case StmtKind::if_:
        return branches(flow, stmt, std::array{stmt.body, stmt.other});
      case StmtKind::switch_:
        return branches(flow, stmt, program_[program_.stmts[stmt.body].children]);
      case StmtKind::case_:
        return statement(flow, stmt.body);
      case StmtKind::loop:
        return loop(flow, stmt);
      case StmtKind::break_if:
        flow = condition(flow, stmt.expr);
        [[fallthrough]];
      case StmtKind::break_:
        arrive(*breaks_);
        return flow;
      case StmtKind::continue_:
        arrive(*continues_);
        return flow;
      case StmtKind::return_:
        graph_.link(result_, value(flow, stmt.expr));
        leave();
        return flow;
      default:
        value(flow, stmt.expr);
        return flow;
    }
  }

  Node branches(Node flow, const Stmt& stmt, std::span<const StmtId> arms) {
    const Node chosen = condition(flow, stmt.expr);
    MergePoint end = meeting(stmt.exprs, stmt.offset);
    const std::vector<Node> before = held(end);
    const ScopedAssignment leaving(breaks_, stmt.kind == StmtKind::switch_ ? &end : breaks_);
    Node diverged = chosen;
    for (const StmtId arm : arms) {
      spend(before.size());
      restore(end, before);
      diverged = graph_.join(diverged, statement(chosen, arm));
      if (falls_through(arm)) arrive(end);
    }
    resume(end);
    return stmt.behaviour == kNext ? flow : diverged;
  }

  Node loop(Node flow, const Stmt& stmt) {
    statement(flow, stmt.init);
    const uint32_t body = program_.stmts[stmt.body].offset;
    MergePoint breaks = meeting(stmt.exprs, body);
    // A continuing block sees the body's own variables too.
    MergePoint continues = meeting(stmt.exprs, std::max(body, program_.stmts[stmt.other].offset));
    const ScopedAssignment leaving(breaks_, &breaks);
    const ScopedAssignment skipping(continues_, &continues);

    // A turn's start depends on the end of the turn before, which is linked in afterwards.
    const auto fresh = [&](Node before) {
      const Node node = graph_.add();
      graph_.link(node, before);
      return node;
    };
    const Node start = fresh(flow);
    for (const DeclId id : breaks.variables) variables_[id] = fresh(variables_[id]);
    const std::vector<Node> at_start = held(breaks);

    Node end = start;
    if (stmt.expr != 0) {
      end = condition(start, stmt.expr);
      arrive(breaks);
    }
    end = statement(end, stmt.body);
    if (falls_through(stmt.body)) arrive(continues);
    if (continues.reached) {
      resume(continues);
      end = statement(end, stmt.other);
      graph_.link(start, end);
      for (size_t i = 0; i < at_start.size(); ++i) {
        graph_.link(at_start[i], variables_[breaks.variables[i]]);
      }
    }
    resume(breaks);
    return stmt.behaviour == kNext ? flow : end;
  }

  std::vector<Node> inputs_behind(Node node) {
    spend(graph_.size());
    graph_.forget();
    std::vector<Node> inputs;
    for (const Graph::Reached& reached : graph_.search(node)) inputs.push_back(reached.input);
    return without_repeats(std::move(inputs));
  }

  FunctionSummary summarise() {
    FunctionSummary summary;
    graph_.forget();
    // The gravest first, since a search passes over what earlier ones saw.
    std::ranges::sort(requirements_, {}, [](const Requirement& r) {
      return std::tuple(-static_cast<int>(r.builtin->severity), r.call->offset, r.node,
                        r.builtin->offset);
    });
    for (const Requirement& requirement : requirements_) {
      bool reported = false;
      for (const Graph::Reached& reached : graph_.search(requirement.node)) {
        if (reached.input != Graph::kNonUniform) {
          summary.requirements.push_back({reached.input, requirement.builtin});
        } else if (!std::exchange(reported, true)) {
          report(requirement, reached);
        }
      }
    }
    if (function_->type_expr != 0) summary.result = inputs_behind(result_);
    for (const DeclId parameter : program_[function_->children]) {
      auto& sources = summary.contents.emplace_back();
      if (program_.decls[parameter].type->space != AddressSpace::function) continue;
      sources = inputs_behind(outputs_[parameter]);
    }
    return summary;
  }

  void report(const Requirement& requirement, const Graph::Reached& path) {
    const auto callee = [&](const Expr* call) {
      return program_.symbols[program_.exprs[call->left].name];
    };
    const Program::Message finding =
        requirement.value != nullptr
            ? Program::Message{requirement.value->offset,
                               fmt::format("this argument of '{}' must be uniform",
                                           callee(requirement.call))}
            : Program::Message{requirement.call->offset,
                               fmt::format("'{}' must be called in uniform control flow",
                                           callee(requirement.call))};
    std::vector<Program::Message> notes;
    if (requirement.builtin != requirement.call) {
      notes.push_back({requirement.builtin->offset,
                       fmt::format("it leads to this call of '{}'", callee(requirement.builtin))});
    }
    if (path.branch != nullptr) {
      notes.push_back({path.branch->offset, "control flow depends on this condition"});
    }
    const Expr& source = *path.source;
    notes.push_back(
        {source.offset,
         source.root != 0
             ? fmt::format("'{}' may differ between invocations",
                           program_.name(program_.decls[source.root]))
             : fmt::format("what '{}' gives may differ between invocations", callee(&source))});
    const FilterSeverity severity = requirement.builtin->severity;
    if (severity == FilterSeverity::error) program_.fail_with(finding, notes);
    program_.report(severity == FilterSeverity::warning ? Severity::warning : Severity::note,
                    finding, notes);
  }

  Program& program_;
  bool subgroup_;
  std::vector<Node>
      variables_;             // by declaration: what it holds now, or a pointer parameter points to
  std::vector<Node> values_;  // by declaration: a let's or parameter's
  std::map<DeclId, FunctionSummary> summaries_;
  size_t steps_ = 0;

  const Decl* function_ = nullptr;
  Graph graph_;
  std::vector<Requirement> requirements_;
  std::map<DeclId, Node> outputs_;  // what function-space pointer parameters point to on return
  Node result_ = 0;
  MergePoint* breaks_ = nullptr;
  MergePoint* continues_ = nullptr;
};

}  // namespace

void check_uniformity(Program& program) {
  bool needed[2] = {};
  for (const Expr& expr : program.exprs) {
    if (expr.kind != ExprKind::builtin || expr.severity == FilterSeverity::off) continue;
    const Fn fn = overload_of(expr).fn;
    needed[0] |= is_barrier(fn) || is_derivative(fn);
    needed[1] |= is_subgroup(fn);
  }
  for (const bool subgroup : {false, true}) {
    if (!needed[subgroup ? 1 : 0]) continue;
    Uniformity analysis(program, subgroup);
    for (const DeclId id : program.ordered) {
      if (program.decls[id].kind == DeclKind::function) analysis.function(id);
    }
  }
}

}  // namespace shadergen::tool::wgsl
