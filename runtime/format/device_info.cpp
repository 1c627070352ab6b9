#include "shadergen/device_info.hpp"

namespace shadergen {

Groups DeviceInfo::folded(std::uint64_t workgroups) const {
  if (workgroups == 0) return Groups(0);
  const std::uint64_t rows = (workgroups - 1) / limits().maxComputeWorkGroupCount[0] + 1;
  return Groups((workgroups - 1) / rows + 1, rows);
}

}  // namespace shadergen
