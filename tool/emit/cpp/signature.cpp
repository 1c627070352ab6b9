#include "emit/cpp/signature.hpp"

#include <algorithm>

namespace shadergen::tool::emission {
namespace {

const std::string& name_in_shader(const Parameter& parameter) { return parameter.binding->name; }
const std::string& name_in_shader(const SpecConstant* constant) { return constant->name; }

template <typename Item>
size_t position(const std::vector<Item>& items, std::string_view name) {
  return std::ranges::find_if(items,
                              [&](const Item& item) { return name_in_shader(item) == name; }) -
         items.begin();
}

bool same_contents(const Binding& a, const Binding& b) {
  return a.scalar == b.scalar && a.block->parts == b.block->parts;
}

bool admits(const Signature& signature, const Interface& interface, const VertexLayout& vertices) {
  if (signature.stage != interface.stage || signature.vertices.vertex != vertices.vertex ||
      signature.vertices.attributes != vertices.attributes) {
    return false;
  }
  if (signature.push != nullptr && interface.push &&
      signature.push->parts != interface.push->parts) {
    return false;
  }
  for (const Binding& binding : interface.bindings) {
    const size_t slot = signature.slot_of(binding);
    if (slot == signature.parameters.size()) continue;
    const Binding& known = *signature.parameters[slot].binding;
    if (passing_of(known) != passing_of(binding)) return false;
    if (passing_of(known) == Passing::uniform && !same_contents(known, binding)) return false;
  }
  return std::ranges::all_of(interface.constants, [&](const SpecConstant& constant) {
    const size_t slot = signature.slot_of(constant);
    return slot == signature.constants.size() ||
           signature.constants[slot]->scalar == constant.scalar;
  });
}

// A new item follows the one that it follows in its kernel, since designated initialisers have to
// keep the struct's order.
template <typename Item>
Item& place(std::vector<Item>& items, const Item& item, size_t& next) {
  size_t index = position(items, name_in_shader(item));
  if (index == items.size()) {
    index = next;
    items.insert(items.begin() + static_cast<ptrdiff_t>(index), item);
  }
  next = index + 1;
  return items[index];
}

void merge(Signature& signature, const Interface& interface) {
  if (signature.push == nullptr && interface.push) signature.push = &*interface.push;
  size_t next = 0;
  for (const Binding& binding : interface.bindings) {
    Parameter& parameter = place(signature.parameters, {&binding}, next);
    if (passing_of(binding) == Passing::storage && !parameter.mixed) {
      parameter.mixed = !same_contents(*parameter.binding, binding);
    }
  }
  next = 0;
  for (const SpecConstant& constant : interface.constants) {
    place(signature.constants, &constant, next);
  }
}

}  // namespace

uint32_t Signature::slot_of(const Binding& binding) const {
  return static_cast<uint32_t>(position(parameters, binding.name));
}

uint32_t Signature::slot_of(const SpecConstant& constant) const {
  return static_cast<uint32_t>(position(constants, constant.name));
}

Passing passing_of(const Binding& binding) {
  if (binding.count != 1) return Passing::resource;
  if (binding.kind == BindingKind::storage_buffer) return Passing::storage;
  if (binding.kind == BindingKind::uniform_buffer) return Passing::uniform;
  return is_image(binding.kind) ? Passing::texture : Passing::resource;
}

std::vector<Signatures> signatures_of(const Library& library) {
  std::vector<Signatures> of_ops;
  for (const LibraryOp& op : library.ops) {
    auto& [all, of_kernel] = of_ops.emplace_back();
    for (const LibraryKernel& kernel : op.kernels) {
      const Interface& interface = kernel.module->interface;
      VertexLayout vertices = vertex_layout(interface);
      size_t index = 0;
      while (index < all.size() && !admits(all[index], interface, vertices)) ++index;
      if (index == all.size()) all.push_back({interface.stage, std::move(vertices)});
      merge(all[index], interface);
      of_kernel.push_back(index);
    }
  }
  return of_ops;
}

}  // namespace shadergen::tool::emission
