#include "vulkan/pipeline/statistics.hpp"

#include <algorithm>

#include "vulkan/memory/alignment.hpp"

namespace shadergen::detail {
namespace {

double value_in(const VkPipelineExecutableStatisticKHR& statistic) {
  switch (statistic.format) {
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_BOOL32_KHR:
      return statistic.value.b32;
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_INT64_KHR:
      return static_cast<double>(statistic.value.i64);
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR:
      // NVIDIA's driver 580 adds 2^36 to this one.
      if (std::string_view(statistic.name) == "Local Memory Size")
        return static_cast<std::uint32_t>(statistic.value.u64);
      return static_cast<double>(statistic.value.u64);
    default:
      return statistic.value.f64;
  }
}

// NVIDIA's driver gives no occupancy. Its multiprocessors have had these registers since Maxwell.
void add_nvidia_occupancy(const LogicalDevice& device, const Pipeline& pipeline,
                          std::vector<PipelineStatistic>& statistics) {
  constexpr std::uint64_t kPartitions = 4;
  constexpr std::uint64_t kRegistersInPartition = 16384;
  constexpr std::uint64_t kAllocationUnit = 256;
  const auto registers = std::ranges::find(statistics, "Register Count", &PipelineStatistic::name);
  if (registers == statistics.end() || registers->value < 1 || !device.info.has("shaderSMBuiltins"))
    return;
  VkPhysicalDeviceShaderSMBuiltinsPropertiesNV multiprocessor{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV};
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &multiprocessor};
  device.vk.GetPhysicalDeviceProperties2(device.handles.physical_device, &all);

  const std::uint64_t lanes = device.info.subgroup_size;
  const auto [x, y, z] = pipeline.workgroup_size;
  const std::uint64_t in_workgroup = (std::uint64_t{x} * y * z + lanes - 1) / lanes;
  const std::uint64_t each =
      align_up(static_cast<std::uint64_t>(registers->value) * lanes, kAllocationUnit);
  const std::uint64_t resident = std::min<std::uint64_t>(kRegistersInPartition / each * kPartitions,
                                                         multiprocessor.shaderWarpsPerSM);
  statistics.push_back({"Subgroups per SM",
                        concat({"The most, of ", multiprocessor.shaderWarpsPerSM,
                                ", that the registers allow; shared memory may allow fewer"}),
                        static_cast<double>(resident - resident % in_workgroup)});
}

}  // namespace

std::vector<PipelineStatistic> statistics_of(const LogicalDevice& device,
                                             const Pipeline& pipeline) {
  const VkPipelineInfoKHR whole{VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, nullptr,
                                pipeline.handle.get()};
  const auto executables = enumerate(
      VkPipelineExecutablePropertiesKHR{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR},
      device.vk.GetPipelineExecutablePropertiesKHR, device.handle(), &whole);
  std::vector<PipelineStatistic> statistics;
  for (std::uint32_t index = 0; index < executables.size(); ++index) {
    const std::string prefix =
        executables.size() > 1 ? concat({executables[index].name, ": "}) : "";
    statistics.push_back({prefix + "Subgroup size", "The invocations that run together",
                          static_cast<double>(executables[index].subgroupSize)});
    const VkPipelineExecutableInfoKHR part{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, nullptr,
                                           pipeline.handle.get(), index};
    for (const VkPipelineExecutableStatisticKHR& statistic : enumerate(
             VkPipelineExecutableStatisticKHR{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR},
             device.vk.GetPipelineExecutableStatisticsKHR, device.handle(), &part)) {
      statistics.push_back({prefix + statistic.name, statistic.description, value_in(statistic)});
    }
  }
  add_nvidia_occupancy(device, pipeline, statistics);
  return statistics;
}

}  // namespace shadergen::detail
