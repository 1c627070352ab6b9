#include <algorithm>

#include "format/support.hpp"

namespace shadergen::detail {
namespace {

struct LocationLimit {
  Stage stage;
  bool of_outputs;
  bool per_patch;
  std::uint32_t per_location;  // 4 where Vulkan counts components
  std::uint32_t VkPhysicalDeviceLimits::* limit;
  std::string_view name;
};

// clang-format off
#define SHADERGEN_LIMIT(name) &VkPhysicalDeviceLimits::name, #name
constexpr LocationLimit kLocationLimits[] = {
    {Stage::vertex, false, false, 1, SHADERGEN_LIMIT(maxVertexInputAttributes)},
    {Stage::vertex, true, false, 4, SHADERGEN_LIMIT(maxVertexOutputComponents)},
    {Stage::tess_control, false, false, 4, SHADERGEN_LIMIT(maxTessellationControlPerVertexInputComponents)},
    {Stage::tess_control, true, false, 4, SHADERGEN_LIMIT(maxTessellationControlPerVertexOutputComponents)},
    {Stage::tess_control, true, true, 4, SHADERGEN_LIMIT(maxTessellationControlPerPatchOutputComponents)},
    {Stage::tess_evaluation, false, false, 4, SHADERGEN_LIMIT(maxTessellationEvaluationInputComponents)},
    {Stage::tess_evaluation, true, false, 4, SHADERGEN_LIMIT(maxTessellationEvaluationOutputComponents)},
    {Stage::geometry, false, false, 4, SHADERGEN_LIMIT(maxGeometryInputComponents)},
    {Stage::geometry, true, false, 4, SHADERGEN_LIMIT(maxGeometryOutputComponents)},
    {Stage::fragment, false, false, 4, SHADERGEN_LIMIT(maxFragmentInputComponents)},
    {Stage::fragment, true, false, 1, SHADERGEN_LIMIT(maxFragmentOutputAttachments)},
};
#undef SHADERGEN_LIMIT
// clang-format on

}  // namespace

std::string check_locations(const DeviceInfo& device, const SpecializedKernel& specialized) {
  const KernelInfo& kernel = specialized.kernel;
  for (const LocationLimit& row : kLocationLimits) {
    if (row.stage != kernel.stage) continue;
    std::uint64_t locations = 0;
    for (const StageVariableInfo& variable : row.of_outputs ? kernel.outputs : kernel.inputs) {
      if (variable.per_patch != row.per_patch) continue;
      locations = std::max<std::uint64_t>(locations, variable.location + variable.locations);
    }
    const std::string what = std::string(row.of_outputs ? "output " : "input ") +
                             (row.per_location == 1 ? "locations" : "components");
    std::string problem =
        check_limit(locations * row.per_location, what, device.limits().*row.limit, row.name);
    if (!problem.empty()) return problem;
  }
  return "";
}

}  // namespace shadergen::detail
