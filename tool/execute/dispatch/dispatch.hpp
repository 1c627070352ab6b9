#pragma once

#include <map>
#include <shadergen/named_arguments.hpp>

#include "execute/dispatch/bound_array.hpp"
#include "execute/dispatch/loaded_kernel.hpp"

namespace shadergen::tool {

// What one descriptor holds: an array, a sampler or both.
struct Descriptor {
  SharedArray array;
  std::optional<SamplerOptions> sampler;
};

// A constant, a push constant or a member of a uniform block.
struct FieldValue {
  std::string name;
  std::vector<Number> numbers;
};

// A kernel with its arguments and its grid. It is plain data, and belongs to no device.
struct Dispatch {
  SharedKernel kernel;
  std::vector<FieldValue> values;
  std::map<size_t, std::vector<Descriptor>> descriptors;       // by the index of the binding
  std::vector<std::pair<std::string, SharedArray>> addresses;  // by the push constant's name
  std::array<uint64_t, 3> size{1, 1, 1};
  bool in_groups = false;  // what `size` counts; otherwise threads

  const KernelInfo& info() const { return kernel->info(); }
  // With the values set, each address zero, and nothing bound. Throws shadergen::Error for a value
  // that the kernel cannot take.
  NamedArguments arguments() const;
  std::array<uint64_t, 3> groups() const;

  // Fills the binding's next descriptor, and throws an Error if all are filled.
  void bind(const BindingInfo& binding, Descriptor descriptor);
  // Those that are filled.
  std::span<const Descriptor> descriptors_of(const BindingInfo& binding) const;
  // Gives the default sampler to each sampler binding that has none.
  void bind_default_samplers();

  // The bindings that the kernel uses and that are not filled, but for uniform blocks.
  std::vector<std::string_view> unbound() const;
  // The members that the kernel reads, and that neither a value nor a buffer gives.
  std::vector<std::string> unset_fields() const;
  // Whether the kernel may write to it.
  bool writes_to(const BoundArray& array) const;
};

// The specialisation constant that is "NAME" or "spec.NAME", or null.
const ConstantInfo* constant_named(const KernelInfo& kernel, std::string_view name);

// Whether a push constant of that name can hold one, as a reference, a uint64_t or a uvec2 does.
bool takes_address(const KernelInfo& kernel, std::string_view name);
void set_address(NamedArguments& arguments, const std::string& name, uint64_t address);

// "SET.BINDING", which NamedArguments never finds ambiguous.
std::string numbers_of(const BindingInfo& binding);

// Each array once, in an order that follows from the dispatches alone.
std::vector<SharedArray> arrays_of(std::span<const Dispatch> dispatches);

}  // namespace shadergen::tool
