#include "compile/report.hpp"

#include <algorithm>
#include <map>

#include "template/lang/lang.hpp"

namespace shadergen::tool {
namespace {

struct Cost {
  size_t kernels = 0;
  size_t bytes = 0;
  double seconds = 0;

  void add(const BuiltKernel& built) {
    ++kernels;
    bytes += bytes_of(built.kernel->module->spirv).size();
    seconds += built.seconds;
  }

  std::string row(std::string_view label) const {
    return fmt::format("{:>8} {:>11} {:>8.3f}  {}\n", kernels, bytes, seconds, label);
  }
};

struct OpCost {
  std::string name;
  Cost total;
  std::map<std::string, Cost> by_choice;
};

}  // namespace

std::string cost_report(const Compilation& compilation) {
  Cost total;
  std::vector<OpCost> ops;
  for (const BuiltKernel& built : compilation.kernels) {
    const std::string& name = built.job->owner->op.name;
    if (ops.empty() || ops.back().name != name) ops.push_back({name});
    total.add(built);
    ops.back().total.add(built);
    lang::Budget budget;
    for (const AxisChoice& choice : built.job->variant->choices) {
      ops.back().by_choice[fmt::format("  {}={}", choice.axis, to_text(choice.value, budget))].add(
          built);
    }
  }
  std::ranges::stable_sort(ops, std::greater{}, [](const OpCost& op) { return op.total.bytes; });
  std::string table = fmt::format("{:>8} {:>11} {:>8}\n", "kernels", "bytes", "seconds");
  for (const OpCost& op : ops) {
    table += op.total.row(op.name);
    for (const auto& [label, cost] : op.by_choice) table += cost.row(label);
  }
  return table + total.row("total");
}

}  // namespace shadergen::tool
