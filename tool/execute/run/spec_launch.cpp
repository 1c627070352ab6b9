#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "execute/launch/names.hpp"
#include "execute/run/run_launch.hpp"
#include "execute/run/sources.hpp"

namespace shadergen::tool {
namespace {

lang::Value value_of(const Assignment& set) {
  if (is_identifier(set.value) && !mentions("true false inf nan", to_lower(set.value)))
    return set.value;
  lang::Items items;
  for (const Number& number : parse_numbers(set))
    items.push_back(number.is_integer ? lang::Value(number.exact) : lang::Value(number.real));
  return items.size() == 1 ? items[0] : lang::Value(items);
}

bool has_name(const Case& one, const std::string& name) {
  const auto is_it = [&](const auto& entry) { return entry.first == name; };
  return std::ranges::any_of(*one.values, is_it) || std::ranges::any_of(one.spec->problem, is_it) ||
         std::ranges::any_of(one.spec->tried, is_it) ||
         std::ranges::any_of(one.spec->launch.derived, is_it);
}

// What `--set` gives that is none of the spec's names. It goes to the main kernel alone.
std::vector<FieldValue> fields_set(const Case& one, const RunOptions& options) {
  std::vector<FieldValue> fields;
  for (const Assignment& set : options.sets) {
    if (!has_name(one, set.name)) fields.push_back({set.name, parse_numbers(set)});
  }
  return fields;
}

// The first that passes its `where`, of those that the options allow.
std::pair<Case, Launch> choose_case(Catalogue& catalogue, const RunOptions& options,
                                    const DeviceInfo& device, uint32_t subgroup_size) {
  const BuiltKernel& kernel = *catalogue.selected()[0];
  for (Case one : cases_of(kernel, catalogue)) {
    if (options.case_number != 0 && one.number != options.case_number) continue;
    one.subgroup_size = subgroup_size;
    lang::Bindings overrides;
    for (const Assignment& set : options.sets) {
      if (has_name(one, set.name)) define(overrides, set.name, value_of(set));
    }
    if (auto launch = launch_of(one, catalogue, device, overrides, fields_set(one, options)))
      return {one, *launch};
  }
  fail(kernel.job->owner->op.defined_at, "{} has no case{} that passes its 'where'",
       kernel.kernel->name,
       options.case_number != 0 ? fmt::format(" {}", options.case_number) : "");
}

const std::string& tensor_named(const std::string& name,
                                const std::vector<const TensorSpec*>& among,
                                std::string_view what) {
  std::vector<std::string_view> known;
  for (const TensorSpec* tensor : among) {
    if (tensor->name == name) return tensor->name;
    known.push_back(tensor->name);
  }
  fail(Location{}, "the spec has no {} '{}'; it has {}", what, name,
       fmt::to_string(fmt::join(known, ", ")));
}

}  // namespace

RunLaunch launch_from_spec(Catalogue& catalogue, const RunOptions& options,
                           const DeviceInfo& device, uint32_t subgroup_size, Watch& watch) {
  const auto [one, launch] = choose_case(catalogue, options, device, subgroup_size);
  Launcher launcher(device, one.seed(options.seed), &watch);
  for (const auto& [name, source] : options.binds) {
    launcher.set_values(tensor_named(name, launch.tensors(TensorRole::input), "input"),
                        array_from(name, source, options.seed, device.max_allocation_bytes));
  }
  RunLaunch result{launcher.workload(launch)};
  result.work = launch.work(result.workload);
  std::ranges::move(fields_set(one, options),
                    std::back_inserter(result.workload.dispatches.back().values));
  for (const TensorSpec* tensor : launch.tensors())
    result.tensors.emplace(tensor->name, launcher.tensor(tensor->name));
  for (const Assignment& save : options.saves)
    result.saved.push_back(tensor_named(save.name, launch.tensors(), "tensor"));
  for (const auto& [name, path] : options.expects) {
    result.compared.push_back(tensor_named(name, launch.tensors(), "tensor"));
    result.expected.push_back(read_array(name, path));
  }
  return result;
}

}  // namespace shadergen::tool
