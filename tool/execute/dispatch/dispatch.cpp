#include "execute/dispatch/dispatch.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"

namespace shadergen::tool {
namespace {

void add_read_members(const FieldInfo& block, std::vector<std::string>& names) {
  for (const FieldInfo& member : block.parts) {
    if (!member.unused) names.emplace_back(member.name.view());
  }
}

}  // namespace

const ConstantInfo* constant_named(const KernelInfo& kernel, std::string_view name) {
  constexpr std::string_view kPrefix = "spec.";
  if (name.starts_with(kPrefix)) name.remove_prefix(kPrefix.size());
  return detail::find_named(kernel.constants, name);
}

bool takes_address(const KernelInfo& kernel, std::string_view name) {
  const FieldInfo* field =
      kernel.push.empty() ? nullptr : detail::find_named(kernel.push[0].parts, name);
  return field != nullptr && field->size == sizeof(VkDeviceAddress);
}

void set_address(NamedArguments& arguments, const std::string& name, uint64_t address) {
  const FieldInfo* field = detail::find_named(arguments.kernel()->push[0].parts, name);
  if (field->shape == Shape::scalar) {
    arguments.set(name, address);
  } else {
    arguments.set(name, {address & UINT32_MAX, address >> 32});
  }
}

std::string numbers_of(const BindingInfo& binding) {
  return fmt::format("{}.{}", binding.set, binding.binding);
}

NamedArguments Dispatch::arguments() const {
  NamedArguments named(info());
  for (const auto& [name, numbers] : values) named.set(name, numbers);
  for (const auto& [name, array] : addresses) set_address(named, name, 0);
  for (const FieldInfo& block : info().push) {
    const bool is_unread = std::ranges::all_of(block.parts, &FieldInfo::unused);
    if (is_unread && named.call().push.empty()) named.push(std::vector<std::byte>(block.size));
  }
  return named;
}

std::array<uint64_t, 3> Dispatch::groups() const {
  if (in_groups) return size;
  std::array<uint64_t, 3> counts = workgroup_size(info(), arguments().call().constants);
  for (size_t axis = 0; axis < counts.size(); ++axis)
    counts[axis] = size[axis] == 0 ? 0 : (size[axis] - 1) / std::max<uint64_t>(counts[axis], 1) + 1;
  return counts;
}

void Dispatch::bind(const BindingInfo& binding, Descriptor descriptor) {
  std::vector<Descriptor>& list = descriptors[&binding - info().bindings.data()];
  if (list.size() == std::max(binding.count, 1U)) {
    fail(Location{}, "binding '{}' is bound too many times", binding.name.view());
  }
  list.push_back(std::move(descriptor));
}

std::span<const Descriptor> Dispatch::descriptors_of(const BindingInfo& binding) const {
  const auto found = descriptors.find(&binding - info().bindings.data());
  if (found == descriptors.end()) return {};
  return found->second;
}

void Dispatch::bind_default_samplers() {
  for (const BindingInfo& binding : info().bindings) {
    if (binding.kind != BindingKind::sampler || !descriptors_of(binding).empty()) continue;
    for (uint32_t i = 0; i < binding.count; ++i) bind(binding, {.sampler = SamplerOptions()});
  }
}

std::vector<std::string_view> Dispatch::unbound() const {
  std::vector<std::string_view> names;
  for (const BindingInfo& binding : info().bindings) {
    const bool takes_values = binding.kind == BindingKind::uniform_buffer && binding.count == 1;
    if (binding.access != Access::unused && !takes_values &&
        descriptors_of(binding).size() < binding.count) {
      names.push_back(binding.name.view());
    }
  }
  return names;
}

std::vector<std::string> Dispatch::unset_fields() const {
  const NamedArguments named = arguments();
  std::vector<std::string> names = named.unset_fields();
  // Those leave out a block of which nothing is set.
  if (!info().push.empty() && named.call().push.empty()) add_read_members(info().push[0], names);
  for (const BindingInfo& binding : info().bindings) {
    if (binding.kind == BindingKind::uniform_buffer && binding.access != Access::unused &&
        named.call().resources[binding.slot].kind == Resource::Kind::none &&
        descriptors_of(binding).empty()) {
      add_read_members(binding.block[0], names);
    }
  }
  return names;
}

bool Dispatch::writes_to(const BoundArray& array) const {
  const auto holds_it = [&](const Descriptor& held) { return held.array.get() == &array; };
  return std::ranges::any_of(addresses,
                             [&](const auto& entry) { return entry.second.get() == &array; }) ||
         std::ranges::any_of(descriptors, [&](const auto& entry) {
           return writes(info().bindings[entry.first].access) &&
                  std::ranges::any_of(entry.second, holds_it);
         });
}

std::vector<SharedArray> arrays_of(std::span<const Dispatch> dispatches) {
  std::vector<SharedArray> arrays;
  const auto add = [&](const SharedArray& array) {
    if (array && std::ranges::count(arrays, array) == 0) arrays.push_back(array);
  };
  for (const Dispatch& dispatch : dispatches) {
    for (const auto& [index, list] : dispatch.descriptors) {
      for (const Descriptor& descriptor : list) add(descriptor.array);
    }
    for (const auto& [name, array] : dispatch.addresses) add(array);
  }
  return arrays;
}

}  // namespace shadergen::tool
