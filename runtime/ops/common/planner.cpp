#include "common/planner.hpp"

#include <algorithm>
#include <cmath>

#include "bundled.hpp"
#include "bundled_tensor.hpp"

namespace shadergen::ops {
namespace {

std::string dtype_name(Scalar type) { return type == Scalar::f16 ? "half" : "float"; }

bool has_constant(const KernelInfo& kernel, std::string_view name) {
  return detail::find_named(kernel.constants, name) != nullptr;
}

}  // namespace

const KernelInfo* find_kernel(std::string_view name) {
  const KernelInfo* found = bundled::library().try_kernel(name);
  return found != nullptr ? found : bundled_tensor::library().try_kernel(name);
}

std::uint32_t knob(const KernelChoice& choice, const std::string& name, std::uint32_t most) {
  const auto found = choice.constants.find(name);
  if (found == choice.constants.end()) return 0;
  const double value = found->second;
  return value >= 1 && value <= most && value == std::floor(value)
             ? static_cast<std::uint32_t>(value)
             : 0;
}

NamedArguments Launch::arguments() const {
  const KernelInfo& kernel = *find_kernel(choice.kernel);
  NamedArguments result(kernel);
  // The shape comes last, so that no choice can change it.
  for (const Constants* constants : {&choice.constants, &shape}) {
    for (const auto& [name, value] : *constants) {
      if (has_constant(kernel, name)) result.set(name, static_cast<std::int64_t>(value));
    }
  }
  return result;
}

Planner::Planner(const Device& device, std::string op, Scalar type, Constants shape)
    : device_(device), op_(std::move(op)), type_(type), shape_(std::move(shape)) {
  if (type != Scalar::f32 && type != Scalar::f16) {
    throw Error(op_ + " takes f32 or f16, not " + std::string(facts(type).name));
  }
}

std::string Planner::typed(std::string_view op) const {
  return std::string(op) + "_" + dtype_name(type_);
}

Groups Planner::row_of(std::uint64_t workgroups) const { return device_.info().folded(workgroups); }

std::variant<Launch, std::string> Planner::try_plan(const KernelChoice& choice) const {
  const KernelInfo* kernel = find_kernel(choice.kernel);
  if (kernel == nullptr) return "this build has no such kernel";
  for (const auto& [name, value] : choice.constants) {
    if (!has_constant(*kernel, name)) return "the kernel has no constant " + name;
    if (!(value >= 0 && value <= UINT32_MAX)) return name + " is out of range";
  }
  const std::optional<Groups> groups = grid(choice);
  if (!groups) return "it does not fit this problem";
  const auto& most = device_.info().limits().maxComputeWorkGroupCount;
  if (groups->x > most[0] || groups->y > most[1] || groups->z > most[2]) {
    return "it takes more workgroups than the device allows";
  }
  Launch launch{choice, shape_, *groups};
  std::string lack = device_.why_unsupported(*kernel, launch.arguments().call().constants);
  if (!lack.empty()) return lack;
  return launch;
}

Launch Planner::plan(const Options& options) const {
  const KernelChoice* asked = options.choice ? &*options.choice : nullptr;
  if (asked == nullptr && options.tuning != nullptr) {
    Problem problem{{"DTYPE", dtype_name(type_)}};
    for (const auto& [name, value] : shape_) {
      problem[name] = std::to_string(static_cast<std::int64_t>(value));
    }
    asked = options.tuning->find(device_.info().name, op_, problem);
    if (asked != nullptr && options.portable && !is_portable(*asked)) asked = nullptr;
  }

  std::variant<Launch, std::string> result = "no kernel fits this problem";
  if (asked != nullptr) {
    result = try_plan(*asked);
  } else {
    const auto take_first = [&](const KernelChoice& choice) {
      if (!grid(choice)) return true;
      result = try_plan(choice);
      return !std::holds_alternative<Launch>(result);
    };
    propose(take_first, options.portable);
  }
  if (const std::string* reason = std::get_if<std::string>(&result)) {
    throw Error(op_ + " cannot run" + (asked != nullptr ? " as " + to_string(*asked) : "") + ": " +
                *reason);
  }
  return std::get<Launch>(std::move(result));
}

std::vector<KernelChoice> Planner::choices(std::size_t most) const {
  std::vector<KernelChoice> found;
  const auto collect = [&](const KernelChoice& choice) {
    if (found.size() < most && std::holds_alternative<Launch>(try_plan(choice))) {
      found.push_back(choice);
    }
    return found.size() < most;
  };
  propose(collect, false);
  return found;
}

}  // namespace shadergen::ops
