#include <fmt/ranges.h>

#include "execute/arrays/numbers.hpp"
#include "execute/run/run_launch.hpp"
#include "execute/run/sources.hpp"

namespace shadergen::tool {
namespace {

// A binding, and which of its descriptors.
struct Slot {
  const BindingInfo* binding;
  size_t index;

  // "y", or "parts[2]" in an array of descriptors.
  std::string name() const {
    return binding->count == 1 ? binding->name.str()
                               : fmt::format("{}[{}]", binding->name.view(), index);
  }
};

const BindingInfo& binding_named(const KernelInfo& kernel, std::string_view name) {
  if (takes_address(kernel, name) && detail::find_named(kernel.bindings, name) == nullptr) {
    fail(Location{},
         "'{}' is a push constant; to give it a buffer's address, list that tensor in a spec's "
         "launch, and run the spec with no grid",
         name);
  }
  return NamedArguments(kernel).binding(name);
}

Slot slot_named(const KernelInfo& kernel, std::string_view name) {
  const size_t bracket = name.ends_with(']') ? name.find('[') : std::string_view::npos;
  const BindingInfo& binding = binding_named(kernel, name.substr(0, bracket));
  if (bracket == std::string_view::npos && binding.count <= 1) return {&binding, 0};
  const auto index = bracket == std::string_view::npos
                         ? std::nullopt
                         : number_as<size_t>(name.substr(bracket + 1, name.size() - bracket - 2));
  if (!index || *index >= binding.count) {
    fail(Location{}, "'{0}' names no one descriptor; write {1}[0] to {1}[{2}]", name,
         binding.name.view(), std::max(binding.count, 1U) - 1);
  }
  return {&binding, *index};
}

SamplerOptions sampler_from(const BindingInfo& binding, const std::string& source) {
  if (source != "sampler:nearest" && source != "sampler:linear") {
    fail(Location{}, "binding '{}': a sampler is sampler:nearest or sampler:linear",
         binding.name.view());
  }
  return {source == "sampler:linear" ? VK_FILTER_LINEAR : VK_FILTER_NEAREST};
}

// Poison that could hold `expected`.
SharedArray output_for(const BindingInfo& binding, const Array& expected) {
  // A reference is often float64, whatever the kernel writes.
  Scalar scalar = expected.scalar;
  if (binding.format != Format::unknown) {
    scalar = facts(binding.format).stored;
  } else if (!binding.block.empty() || facts(scalar).bytes == sizeof(double)) {
    scalar = binding.scalar;
  }
  const bool typed = scalar != Scalar::none && expected.scalar != Scalar::none;
  return bound_array(binding, typed ? zeros(scalar, expected.shape) : expected, {.poisoned = true});
}

// For a poisoned output, as its kernel may mean to add to it.
Note zeros_advice(const BoundArray& bound) {
  const Array& array = bound.initial;
  const std::string source =
      array.scalar == Scalar::none
          ? "raw:FILE.npy"
          : fmt::format("zeros:{}:{}", facts(array.scalar).name,
                        array.shape.empty() ? "1" : fmt::to_string(fmt::join(array.shape, "x")));
  return {.text = fmt::format("the kernel also reads '{0}', which starts as poison; to start it "
                              "from zeros, add --bind {0}={1}",
                              bound.name, source)};
}

void bind_next(RunLaunch& launch, const BindingInfo& binding, const SharedArray& array) {
  Dispatch& dispatch = launch.workload.dispatches[0];
  const std::string name = Slot{&binding, dispatch.descriptors_of(binding).size()}.name();
  dispatch.bind(binding, {array});
  launch.tensors.emplace(name, Tensor{array});
  if (array->poisoned && binding.access == Access::read_write)
    launch.advice[name] = {zeros_advice(*array)};
}

void bind_source(RunLaunch& launch, const Assignment& bind, const RunOptions& options,
                 const DeviceInfo& device) {
  Dispatch& dispatch = launch.workload.dispatches[0];
  const BindingInfo& binding = binding_named(dispatch.info(), bind.name);
  if (binding.kind == BindingKind::sampler || bind.value.starts_with("sampler:"))
    return dispatch.bind(binding, {.sampler = sampler_from(binding, bind.value)});
  const uint64_t most_bytes =
      binding.block.empty() ? device.max_allocation_bytes : device.limits().maxStorageBufferRange;
  // Each descriptor of an array gets other random values.
  const uint64_t seed = options.seed + (uint64_t{dispatch.descriptors_of(binding).size()} << 32);
  Array array = array_from(binding.name.view(), bind.value, seed, most_bytes);
  if (array.was_reordered) {
    launch.notes.push_back(
        {Severity::note,
         {},
         fmt::format("binding '{}': {} is in Fortran order or big-endian, and was converted",
                     binding.name.view(), bind.value)});
  }
  bind_next(launch, binding, bound_array(binding, std::move(array), options_in(bind.value)));
}

std::string tensor_at(const RunLaunch& launch, const Slot& slot) {
  if (!launch.tensors.contains(slot.name())) {
    fail(Location{}, "binding '{}' {}", slot.name(),
         slot.binding->kind == BindingKind::sampler
             ? "is a sampler, and holds no data"
             : "is not bound; give an output its type and shape, as in poison:f32:2x3");
  }
  return slot.name();
}

}  // namespace

RunLaunch launch_from_flags(const SharedKernel& kernel, const RunOptions& options,
                            const DeviceInfo& device) {
  RunLaunch launch;
  Dispatch& dispatch = launch.workload.dispatches.emplace_back(
      Dispatch{.kernel = kernel, .size = *options.size, .in_groups = options.in_groups});
  for (const Assignment& bind : options.binds) bind_source(launch, bind, options, device);
  for (const auto& [name, path] : options.expects) {
    const Slot slot = slot_named(kernel->info(), name);
    const BindingInfo& binding = *slot.binding;
    launch.expected.push_back(read_array(binding.name.view(), path));
    if (slot.index == dispatch.descriptors_of(binding).size() &&
        binding.kind != BindingKind::sampler)
      bind_next(launch, binding, output_for(binding, launch.expected.back()));
    launch.compared.push_back(tensor_at(launch, slot));
  }
  for (const Assignment& save : options.saves)
    launch.saved.push_back(tensor_at(launch, slot_named(kernel->info(), save.name)));
  dispatch.bind_default_samplers();
  for (const Assignment& set : options.sets)
    dispatch.values.push_back({set.name, parse_numbers(set)});
  if (const auto unset = dispatch.unset_fields(); !unset.empty() && !options.zero_unset) {
    fail(Location{}, "not set: {}; give each with --set, or add --zero-unset",
         fmt::to_string(fmt::join(unset, ", ")));
  }
  launch.work = {bytes_moved_by(dispatch)};
  return launch;
}

}  // namespace shadergen::tool
