#pragma once

#include <map>
#include <memory>
#include <shadergen/named_arguments.hpp>

#include "execute/dispatch/device_array.hpp"

namespace shadergen::tool {

// Several dispatches may use one array.
using SharedArray = std::shared_ptr<const DeviceArray>;

// A binding, and which of its descriptors.
struct Descriptor {
  const BindingInfo* binding;
  size_t index;

  // "y", or "parts[2]" in an array of descriptors.
  std::string name() const;
  friend auto operator<=>(const Descriptor&, const Descriptor&) = default;
};

// A kernel with its arguments, its arrays and its grid.
class Dispatch {
 public:
  explicit Dispatch(NamedArguments values) : arguments(std::move(values)) {}

  // From "y" or "parts[2]".
  Descriptor descriptor(std::string_view name) const;

  // These two fill the binding's next descriptor, and throw an Error if all are filled.
  void bind(const BindingInfo& binding, SharedArray array);
  void bind(const BindingInfo& binding, const Resource& resource);
  // Sets a push constant to the array's address.
  void bind_address(std::string_view field, SharedArray array);
  // How many of the binding's descriptors are filled.
  size_t bound_count(const BindingInfo& binding) const;
  const std::map<Descriptor, SharedArray>& bound_arrays() const { return bound_; }
  const std::vector<SharedArray>& addressed_arrays() const { return addressed_; }

  // Binds the buffers again, with their guards. See DeviceArray::resource_with_guard.
  void expose_guards(const Device& device, const BindingInfo& binding);
  void hide_guards();

  void record(Commands& commands) const;

  NamedArguments arguments;  // for constants, push constants and uniforms
  Grid grid = Groups(1);

 private:
  void bind_list(const BindingInfo& binding, const std::vector<Resource>& list);

  std::map<const BindingInfo*, std::vector<Resource>> lists_;
  std::map<Descriptor, SharedArray> bound_;
  std::vector<SharedArray> addressed_;
};

}  // namespace shadergen::tool
