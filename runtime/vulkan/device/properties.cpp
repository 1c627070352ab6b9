#include "vulkan/device/properties.hpp"

#include <algorithm>
#include <cstring>

#include "vulkan/memory/alignment.hpp"

namespace shadergen::detail {
namespace {

// VkCooperativeMatrixPropertiesKHR, which is newer than the oldest headers that we build with.
struct MatrixProperties {
  std::uint32_t type = 1000506001;  // VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR
  void* next = nullptr;
  std::uint32_t m, n, k;
  std::uint32_t a, b, c, result;
  VkBool32 saturating;
  std::uint32_t scope;
};

// By VkComponentTypeKHR.
constexpr std::pair<std::uint32_t, Scalar> kComponentTypes[] = {
    {0, Scalar::f16},           {1, Scalar::f32},
    {2, Scalar::f64},           {3, Scalar::i8},
    {4, Scalar::i16},           {5, Scalar::i32},
    {6, Scalar::i64},           {7, Scalar::u8},
    {8, Scalar::u16},           {9, Scalar::u32},
    {10, Scalar::u64},          {1000141000, Scalar::bf16},
    {1000491002, Scalar::e4m3}, {1000491003, Scalar::e5m2}};

Scalar component_scalar(std::uint32_t component) {
  for (const auto& [number, scalar] : kComponentTypes) {
    if (number == component) return scalar;
  }
  return Scalar::none;
}

std::vector<MatrixShape> matrix_shapes(const Instance& instance, VkPhysicalDevice device) {
  constexpr std::uint32_t kSubgroupScope = 3;
  using List = VkResult(VKAPI_PTR*)(VkPhysicalDevice, std::uint32_t*, MatrixProperties*);
  const auto list =
      instance.api.find<List>(instance.handle, "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR");
  std::vector<MatrixShape> shapes;
  if (list == nullptr) return shapes;
  for (const MatrixProperties& offered : enumerate(MatrixProperties{}, list, device)) {
    const MatrixShape shape{offered.m,
                            offered.n,
                            offered.k,
                            component_scalar(offered.a),
                            component_scalar(offered.b),
                            component_scalar(offered.c),
                            component_scalar(offered.result)};
    if (offered.scope == kSubgroupScope && std::ranges::count(shapes, shape) == 0) {
      shapes.push_back(shape);
    }
  }
  return shapes;
}

}  // namespace

PhysicalDevice query_physical_device(const Instance& instance, VkPhysicalDevice device,
                                     DeviceInfo& info) {
  instance.api.GetPhysicalDeviceProperties(device, &info.properties);
  info.name = info.properties.deviceName;
  info.vulkan_version = std::min(info.properties.apiVersion, instance.version);
  return {device, info.vulkan_version, instance.known_header,
          enumerate(VkExtensionProperties{}, instance.api.EnumerateDeviceExtensionProperties,
                    device, nullptr)};
}

void add_properties(const Instance& instance, const PhysicalDevice& physical, DeviceInfo& info) {
  std::ranges::sort(info.features);
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
  VkPhysicalDeviceSubgroupProperties subgroup{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
  VkPhysicalDeviceMaintenance3Properties allocation{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES};
  VkPhysicalDeviceMaintenance4Properties buffers{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES,
      .maxBufferSize = UINT64_MAX};
  VkPhysicalDeviceDriverProperties driver{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  VkPhysicalDeviceSubgroupSizeControlProperties sizes{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES};
  VkPhysicalDeviceFloatControlsProperties float_controls{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES};
  VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV};
  VkPhysicalDeviceShaderCoreProperties2AMD amd{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_2_AMD};
  const auto ask = [&](auto& properties, bool available) {
    if (available) properties.pNext = std::exchange(all.pNext, &properties);
  };
  ask(subgroup, true);
  ask(allocation, true);
  ask(buffers, info.has("maintenance4"));
  ask(driver, physical.version >= VK_API_VERSION_1_2 || physical.has("VK_KHR_driver_properties"));
  ask(sizes,
      physical.version >= VK_API_VERSION_1_3 || physical.has("VK_EXT_subgroup_size_control"));
  ask(float_controls, info.has("VK_KHR_shader_float_controls"));
  ask(nvidia, physical.has("VK_NV_shader_sm_builtins"));
  ask(amd, physical.has("VK_AMD_shader_core_properties2"));
  instance.api.GetPhysicalDeviceProperties2(physical.handle, &all);

  info.driver = concat({driver.driverName, " ", driver.driverInfo});
  info.compute_units = std::max(nvidia.shaderSMCount, amd.activeComputeUnitCount);
  // Workgroups that wait would fill the device for good, if those that they wait for had yet to
  // start. Vulkan does not promise that dispatches start in order, and has no query for it.
  info.chains_dispatches = driver.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY ||
                           driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE;
  info.subgroup_size = info.min_subgroup_size = info.max_subgroup_size = subgroup.subgroupSize;
  info.subgroup_size_varies = sizes.minSubgroupSize != sizes.maxSubgroupSize;
  if (info.has("subgroupSizeControl") &&
      (sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0) {
    info.min_subgroup_size = sizes.minSubgroupSize;
    info.max_subgroup_size = sizes.maxSubgroupSize;
    info.max_subgroups = sizes.maxComputeWorkgroupSubgroups;
  }
  if (info.has("cooperativeMatrix")) info.matrix_shapes = matrix_shapes(instance, physical.handle);
  for (std::size_t bit = 0; bit < std::size(kSubgroupFeatures); ++bit) {
    if ((subgroup.supportedOperations >> bit & 1U) != 0) {
      info.features.emplace_back(kSubgroupFeatures[bit]);
    }
  }
  std::array<VkBool32, std::size(kFloatControls)> has_control{};
  std::memcpy(has_control.data(), &float_controls.shaderSignedZeroInfNanPreserveFloat16,
              sizeof(has_control));
  for (std::size_t i = 0; i < has_control.size(); ++i) {
    if (has_control[i] != VK_FALSE) info.features.emplace_back(kFloatControls[i]);
  }
  std::ranges::sort(info.features);

  VkPhysicalDeviceMemoryProperties memory;
  instance.api.GetPhysicalDeviceMemoryProperties(physical.handle, &memory);
  VkDeviceSize largest_heap = 0;
  for (const VkMemoryHeap& heap : std::span(memory.memoryHeaps, memory.memoryHeapCount)) {
    largest_heap = std::max(largest_heap, heap.size);
    if ((heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0) {
      info.memory_bytes = std::max<std::uint64_t>(info.memory_bytes, heap.size);
    }
  }
  // Some drivers state no limit but the largest number, which rounding up would overflow.
  info.max_allocation_bytes =
      std::min({allocation.maxMemoryAllocationSize, buffers.maxBufferSize, largest_heap}) &
      ~(kBufferSizeUnit - 1);
}

DeviceInfo describe_adopted(const Instance& instance, const AdoptedDevice& adopted) {
  DeviceInfo info;
  const PhysicalDevice physical = query_physical_device(instance, adopted.physical_device, info);
  if (info.vulkan_version < VK_API_VERSION_1_1) fail({"an adopted device needs Vulkan 1.1"});
  info.features = adopted.features;
  add_properties(instance, physical, info);
  info.features.erase(std::unique(info.features.begin(), info.features.end()), info.features.end());
  return info;
}

}  // namespace shadergen::detail
