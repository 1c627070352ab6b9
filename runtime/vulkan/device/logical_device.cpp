#include "vulkan/device/logical_device.hpp"

#include <algorithm>

#include "vulkan/device/properties.hpp"
#include "vulkan/device/selection.hpp"

namespace shadergen::detail {
namespace {

RankedDevice choose(const Instance& instance, const DeviceOptions& options) {
  std::string reasons;
  for (RankedDevice& ranked : rank_devices(instance, options)) {
    const DeviceInfo& info = ranked.info;
    if (info.turned_down.empty()) return std::move(ranked);
    reasons += concat({"\n  ", info.index, " (", info.name, "): ", info.turned_down});
  }
  fail({"no Vulkan device will do:", reasons});
}

bool some_tool_shows_labels(const Api& api, const PhysicalDevice& physical) {
  if (!physical.has("VK_EXT_tooling_info")) return false;
  return std::ranges::any_of(
      enumerate(
          VkPhysicalDeviceToolPropertiesEXT{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TOOL_PROPERTIES_EXT},
          api.GetPhysicalDeviceToolPropertiesEXT, physical.handle),
      [](const auto& tool) {
        return (tool.purposes & VK_TOOL_PURPOSE_DEBUG_MARKERS_BIT_EXT) != 0;
      });
}

}  // namespace

LogicalDevice::LogicalDevice(const DeviceOptions& options)
    : instance(options), vk(instance.api), adopted(false) {
  RankedDevice chosen = choose(instance, options);
  info = std::move(chosen.info);
  handles = {.instance = instance.handle,
             .physical_device = chosen.physical.handle,
             .queue_family = chosen.queue_family,
             .vulkan_version = instance.version,
             .features = info.features,
             .pipeline_cache = options.pipeline_cache,
             .get_instance_proc_addr = vk.GetInstanceProcAddr,
             .labels = vk.CmdBeginDebugUtilsLabelEXT != nullptr &&
                       (options.labels || some_tool_shows_labels(vk, chosen.physical))};

  const Features features(vk, chosen.physical, options.disabled, options.robust_access);
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = chosen.queue_family,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo create{
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = features.chain(),
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &queue,
      .enabledExtensionCount = static_cast<std::uint32_t>(features.extensions.size()),
      .ppEnabledExtensionNames = features.extensions.data()};
  check(vk.CreateDevice(handles.physical_device, &create, nullptr, &handles.device),
        "open the device");
  load();
  vk.GetDeviceQueue(handle(), handles.queue_family, 0, &handles.queue);
}

LogicalDevice::LogicalDevice(const AdoptedDevice& from)
    : instance(from),
      vk(instance.api),
      handles(from),
      info(describe_adopted(instance, from)),
      adopted(true) {
  load();
  const std::pair<const char*, bool> claims[] = {
      {"VK_KHR_push_descriptor", vk.CmdPushDescriptorSetWithTemplateKHR != nullptr},
      {"pipelineExecutableInfo", vk.GetPipelineExecutableStatisticsKHR != nullptr},
      {"bufferDeviceAddress", vk.GetBufferDeviceAddress != nullptr}};
  for (const auto& [feature, has_function] : claims) {
    if (info.has(feature) && !has_function) {
      fail({"the adopted device lists ", feature, ", and was created without it"});
    }
  }
}

LogicalDevice::~LogicalDevice() {
  if (!adopted) vk.DestroyDevice(handle(), nullptr);
}

VkFormatProperties LogicalDevice::format_properties(Format format) const {
  VkFormatProperties properties{};
  vk.GetPhysicalDeviceFormatProperties(handles.physical_device,
                                       static_cast<VkFormat>(facts(format).vk_format), &properties);
  return properties;
}

void LogicalDevice::load() {
  vk.load(handle());
  const auto families =
      enumerate(VkQueueFamilyProperties{}, vk.GetPhysicalDeviceQueueFamilyProperties,
                handles.physical_device);
  if (handles.queue_family >= families.size() ||
      (families[handles.queue_family].queueFlags & VK_QUEUE_COMPUTE_BIT) == 0) {
    fail({"the device has no queue family ", handles.queue_family, " with compute"});
  }
  timestamp_bits = families[handles.queue_family].timestampValidBits;
  info.has_timestamps = timestamp_bits != 0;
}

}  // namespace shadergen::detail
