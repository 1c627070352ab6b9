#include "vulkan/device/selection.hpp"

#include <algorithm>
#include <cstdlib>

#include "format/support.hpp"
#include "vulkan/device/loader.hpp"
#include "vulkan/device/properties.hpp"

namespace shadergen::detail {
namespace {

std::string lower_case(std::string text) {
  for (char& c : text) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return text;
}

bool is_named(const DeviceInfo& info, const std::string& wanted) {
  if (wanted.find_first_not_of("0123456789") == std::string::npos) {
    return wanted.empty() || wanted == std::to_string(info.index);
  }
  return lower_case(info.name).find(lower_case(wanted)) != std::string::npos;
}

// Returns why it is turned down, or "".
std::string examine(const Instance& instance, const DeviceOptions& options, RankedDevice& ranked) {
  DeviceInfo& info = ranked.info;
  if (info.vulkan_version < VK_API_VERSION_1_1) return "it has only Vulkan 1.0";
  info.features =
      Features(instance.api, ranked.physical, options.disabled, options.robust_access).names;
  add_properties(instance, ranked.physical, info);
  std::erase_if(info.features, [&](const std::string& name) {
    return std::ranges::count(options.disabled, name) != 0;
  });

  const auto families =
      enumerate(VkQueueFamilyProperties{}, instance.api.GetPhysicalDeviceQueueFamilyProperties,
                ranked.physical.handle);
  const auto family = std::ranges::find_if(families, [](const VkQueueFamilyProperties& offered) {
    return (offered.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0;
  });
  if (family == families.end()) return "it has no compute queue";
  ranked.queue_family = static_cast<std::uint32_t>(family - families.begin());
  info.has_timestamps = family->timestampValidBits != 0;

  const char* from_environment = std::getenv("SHADERGEN_DEVICE");
  const std::string wanted =
      options.device.empty() && from_environment != nullptr ? from_environment : options.device;
  if (!is_named(info, wanted)) return concat({"'", wanted, "' was asked for"});
  for (const std::string& feature : options.required) {
    if (!info.has(feature)) return "it lacks " + feature;
  }
  return "";
}

std::pair<int, std::uint64_t> rank(const DeviceInfo& info) {
  // By VkPhysicalDeviceType: other, integrated, discrete, virtual, CPU.
  constexpr int kRanks[] = {1, 3, 4, 2, 0};
  const auto type = static_cast<std::size_t>(info.properties.deviceType);
  return {type < std::size(kRanks) ? kRanks[type] : 0, info.memory_bytes};
}

}  // namespace

std::vector<RankedDevice> rank_devices(const Instance& instance, const DeviceOptions& options) {
  for (const auto* names : {&options.required, &options.disabled}) {
    for (const std::string& name : *names) check_feature_name(name);
  }
  std::vector<RankedDevice> all;
  for (VkPhysicalDevice device :
       enumerate(VkPhysicalDevice{}, instance.api.EnumeratePhysicalDevices, instance.handle)) {
    RankedDevice& ranked = all.emplace_back();
    ranked.info.index = static_cast<std::uint32_t>(all.size() - 1);
    ranked.physical = query_physical_device(instance, device, ranked.info);
    ranked.info.turned_down = examine(instance, options, ranked);
  }
  if (all.empty()) fail_without_driver("no Vulkan driver found a device");
  const DeviceInfo* best = nullptr;
  for (const RankedDevice& ranked : all) {
    const DeviceInfo& info = ranked.info;
    if (info.turned_down.empty() && (best == nullptr || rank(info) > rank(*best))) best = &info;
  }
  for (RankedDevice& ranked : all) {
    if (ranked.info.turned_down.empty() && &ranked.info != best) {
      ranked.info.turned_down = concat({"device ", best->index, " is preferred"});
    }
  }
  return all;
}

}  // namespace shadergen::detail
