#include "common/planner.hpp"

#include <algorithm>

namespace shadergen::ops {
namespace {

constexpr std::string_view kUnfit = "it does not fit this problem";

// A tuning file may leave these names out of a problem, where they have these values.
using OptionalName = std::pair<std::string_view, std::string_view>;
constexpr OptionalName kOptionalNames[] = {
    {"CHANNELS", "1"}, {"CHANNELS_LAST", "0"}, {"FINITE_INPUT", "0"}, {"RESIDUAL", "0"}};

// With or without each of `optional`.
const KernelChoice* find_entry(const Tuning& tuning, const std::string& device,
                               const std::string& op, Problem problem,
                               std::span<const OptionalName> optional) {
  if (optional.empty()) return tuning.find(device, op, problem);
  if (const KernelChoice* found = find_entry(tuning, device, op, problem, optional.subspan(1)))
    return found;
  const auto entry = problem.find(std::string(optional[0].first));
  if (entry == problem.end() || entry->second != optional[0].second) return nullptr;
  problem.erase(entry);
  return find_entry(tuning, device, op, std::move(problem), optional.subspan(1));
}

}  // namespace

bool may_chain(const Device& device, const Options& options) {
  return options.chained && !options.portable && device.info().chains_dispatches;
}

Planner::Planner(const Device& device, std::string op, Scalar type)
    : device_(device), op_(std::move(op)), type_(type) {
  if (type != Scalar::f32 && type != Scalar::f16) {
    throw Error(op_ + " takes f32 or f16, not " + std::string(facts(type).name));
  }
}

Groups Planner::row_of(std::uint64_t workgroups) const { return device_.info().folded(workgroups); }

Launch Planner::launch_of(const Specialization& pipeline, std::uint64_t workgroups,
                          bool chained) const {
  return {pipeline, row_of(round_up(workgroups, chained ? units_of(device_.info()) : 1)), chained};
}

Problem Planner::problem() const {
  Problem named{{"DTYPE", type_ == Scalar::f16 ? "half" : "float"}};
  for (const auto& [name, value] : sizes().constants) {
    named[name] = std::to_string(static_cast<std::int64_t>(value));
  }
  return named;
}

TunedChoice Planner::entry_for(const Plan& plan) const {
  return {device_.info().name, op_, problem(), plan.knobs.choice()};
}

const KernelChoice* Planner::tuned(const Options& options) const {
  if (options.tuning == nullptr) return nullptr;
  const KernelChoice* found =
      find_entry(*options.tuning, device_.info().name, op_, problem(), kOptionalNames);
  if (found == nullptr || !options.portable) return found;
  const auto knobs = Specialization::of(*found);
  const auto* known = std::get_if<Specialization>(&knobs);
  if (known == nullptr || !is_portable(*known)) return nullptr;
  const std::optional<Launch> launch = fit(*known);
  return launch && launch->chained ? nullptr : found;
}

std::variant<Plan, std::string> Planner::try_plan(const Specialization& knobs) const {
  const std::optional<Launch> launch = fit(knobs);
  if (!launch) return std::string(kUnfit);
  const Groups& groups = launch->groups;
  const auto& most = device_.info().limits().maxComputeWorkGroupCount;
  if (groups.x > most[0] || groups.y > most[1] || groups.z > most[2]) {
    return "it takes more workgroups than the device allows";
  }
  std::string lack = device_.why_unsupported(knobs.kernel(), launch->pipeline.constants());
  if (lack.empty()) lack = why_no_weights(knobs);
  if (!lack.empty()) return lack;
  return Plan{knobs, *launch};
}

void Planner::propose_padded(const Visit& visit, const Options& options, Slot slot) const {
  const std::uint32_t bytes = slot_bytes(slot, device_.info().limits().maxComputeSharedMemorySize);
  propose([&](const Specialization& knobs) { return visit(knobs.with("SLOT_BYTES", bytes)); },
          options, slot);
}

Plan Planner::plan(const Options& options, Slot slot) const {
  const KernelChoice* asked = options.choice ? &*options.choice : tuned(options);
  std::variant<Plan, std::string> result = "no kernel fits this problem";
  if (asked == nullptr) {
    const auto take_first = [&](const Specialization& knobs) {
      if (!fit(knobs)) return true;
      result = try_plan(knobs);
      return !std::holds_alternative<Plan>(result);
    };
    propose_padded(take_first, options, slot);
  } else if (const auto knobs = Specialization::of(*asked); knobs.index() == 0) {
    result = try_plan(std::get<Specialization>(knobs));
  } else {
    result = std::get<std::string>(knobs);
  }
  if (const std::string* reason = std::get_if<std::string>(&result)) {
    throw Error(op_ + " cannot run" + (asked != nullptr ? " as " + to_string(*asked) : "") + ": " +
                *reason);
  }
  return std::get<Plan>(result);
}

std::vector<KernelChoice> Planner::choices(std::size_t most, const Options& options,
                                           Slot slot) const {
  std::vector<KernelChoice> found;
  const auto collect = [&](const Specialization& knobs) {
    if (found.size() < most && std::holds_alternative<Plan>(try_plan(knobs))) {
      found.push_back(knobs.choice());
    }
    return found.size() < most;
  };
  propose_padded(collect, options, slot);
  return found;
}

}  // namespace shadergen::ops
