#include "emit/cpp/tables.hpp"
#include "emit/kernel_faults.hpp"
#include "profile/profile.hpp"

namespace shadergen::tool {

Diagnostics check_library(const Library& library, const DeviceInfo& device) {
  Diagnostics faults;
  // The runtime's own check reads the embedded tables, so the desk and the device cannot disagree.
  const std::string blob = kernel_tables(library);
  const KernelInfo* tables = library_in(blob).kernels.data();
  for (const LibraryOp& op : library.ops) {
    KernelFaults of_op;
    for (const LibraryKernel& kernel : op.kernels) {
      const std::string problem = why_incompatible(device, *tables++);
      if (problem.empty()) continue;
      of_op.add(kernel, fmt::format("cannot run on {}: it{}", device.name,
                                    problem.substr(kernel.name.size())));
    }
    of_op.report(faults);
  }
  return faults;
}

}  // namespace shadergen::tool
