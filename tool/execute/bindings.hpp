// What the flags of `shadergen run` put at a kernel's bindings.
#pragma once

#include <map>
#include <shadergen/named_arguments.hpp>

#include "execute/operand.hpp"

namespace shadergen::tool {

// Reads FILE.npy. Errors name the binding.
Array read_array(const BindingInfo& binding, const std::string& path);

// The file that a source reads, or "".
std::string file_behind(const std::string& source);

// A binding, and which of its descriptors.
struct Descriptor {
  const BindingInfo* binding;
  size_t index;

  // "y", or "parts[2]" in an array of descriptors.
  std::string name() const;
  friend auto operator<=>(const Descriptor&, const Descriptor&) = default;
};

class Binder {
 public:
  Binder(Device& device, NamedArguments& arguments) : device_(device), arguments_(arguments) {}

  // From "y" or "parts[2]".
  Descriptor descriptor(std::string_view name) const;

  // Fills the binding's next descriptor. `source` is FILE.npy, raw:FILE.npy, zeros:TYPE:SHAPE,
  // poison:TYPE:SHAPE, sampler:nearest or sampler:linear. Returns whether it was in Fortran order
  // or big-endian.
  bool add(const BindingInfo& binding, const std::string& source);
  // Unless it is bound already, binds poison that could hold `expected`.
  void add_room_for(const Descriptor& descriptor, const Array& expected);
  // Binds the buffers again, with their guards. See Operand::resource_with_guard.
  void expose_guards(const BindingInfo& binding);
  void hide_guards();

  bool has(const BindingInfo& binding) const { return lists_.contains(&binding); }
  // Throws an Error if nothing with data is bound there.
  const Operand& operand(const Descriptor& descriptor) const;
  const std::map<Descriptor, Operand>& operands() const { return operands_; }

 private:
  void bind(const BindingInfo& binding, const Resource& resource);
  void bind(const BindingInfo& binding, Operand operand);
  void bind_list(const BindingInfo& binding, const std::vector<Resource>& list);

  Device& device_;
  NamedArguments& arguments_;
  std::map<const BindingInfo*, std::vector<Resource>> lists_;
  std::map<Descriptor, Operand> operands_;
};

}  // namespace shadergen::tool
