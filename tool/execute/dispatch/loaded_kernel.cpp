#include "execute/dispatch/loaded_kernel.hpp"

#include "emit/cpp/tables.hpp"

namespace shadergen::tool {

const KernelInfo& LoadedKernel::info() const { return library_in(tables).kernels[0]; }

SharedKernel load_kernel(const LibraryKernel& kernel, uint32_t subgroup_size) {
  const LibraryKernel alone{
      .name = kernel.name,
      .module = kernel.module,
      .subgroup_size = kernel.subgroup_size != 0 ? kernel.subgroup_size : subgroup_size};
  LoadedKernel loaded{kernel_tables({.ops = {{.name = kernel.name, .kernels = {alone}}}})};
  for (const Binding& binding : kernel.module->interface.bindings)
    loaded.length_is_read.push_back(binding.length_is_read);
  loaded.computed = kernel.module->interface.computed;
  return std::make_shared<const LoadedKernel>(std::move(loaded));
}

}  // namespace shadergen::tool
