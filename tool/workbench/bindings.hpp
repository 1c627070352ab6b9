// What the flags of `shadergen run` put at a kernel's bindings.
#pragma once

#include <map>
#include <shadergen/named_arguments.hpp>

#include "workbench/operand.hpp"

namespace shadergen::tool {

// Reads FILE.npy. Errors name the binding.
Array read_array(const BindingInfo& binding, const std::string& path);

// The file that a source reads, or "".
std::string file_behind(const std::string& source);

// Each call fills the next element of an array of descriptors.
class Binder {
 public:
  Binder(Device& device, NamedArguments& arguments) : device_(device), arguments_(arguments) {}

  // `source` is FILE.npy, raw:FILE.npy, zeros:TYPE:SHAPE, or sampler:nearest or sampler:linear.
  // Returns whether it was in Fortran order or big-endian.
  bool add(const BindingInfo& binding, const std::string& source);
  // Zeros that could hold `expected`.
  void add_room_for(const BindingInfo& binding, const Array& expected);

  bool has(const BindingInfo& binding) const { return lists_.contains(&binding); }
  // What the binding, or the last of its elements, holds now.
  Array download(const BindingInfo& binding) const;

 private:
  void bind(const BindingInfo& binding, const Resource& resource);
  void bind(const BindingInfo& binding, Operand operand);

  Device& device_;
  NamedArguments& arguments_;
  std::map<const BindingInfo*, std::vector<Resource>> lists_;
  std::map<const BindingInfo*, Operand> last_;
};

}  // namespace shadergen::tool
