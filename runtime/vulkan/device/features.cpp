#include "vulkan/device/features.hpp"

#include <algorithm>
#include <utility>

namespace shadergen::detail {
namespace {

// Whether the version that took the extension in has a struct of its own with the same members.
bool is_replaced(const FeatureGroup& group) {
  return group.extension != nullptr && !group.members.empty() &&
         std::ranges::any_of(kFeatureGroups, [&](const FeatureGroup& other) {
           return other.extension == nullptr && other.core_since == group.core_since;
         });
}

}  // namespace

bool PhysicalDevice::has(std::string_view extension) const {
  return std::ranges::any_of(extensions, [&](const VkExtensionProperties& offered) {
    return extension == offered.extensionName;
  });
}

Features::Features(const Api& api, const PhysicalDevice& physical,
                   const std::vector<std::string>& disabled, bool robust_access) {
  const auto is_off = [&](std::string_view name) {
    return std::ranges::count(disabled, name) != 0;
  };
  const auto wanted = [&](std::string_view name) {
    // Vulkan forbids the one without the other.
    if (name == "variablePointers" && is_off("variablePointersStorageBuffer")) return false;
    if (name == "robustBufferAccess2" && is_off("robustBufferAccess")) return false;
    return (robust_access || !name.starts_with("robust")) && !is_off(name);
  };
  std::vector<const FeatureGroup*> groups;
  for (const FeatureGroup& group : kFeatureGroups) {
    const bool in_core = VK_API_VERSION_MINOR(physical.version) >= group.core_since;
    if (!in_core && (group.extension == nullptr || group.first_header > physical.known_header ||
                     !physical.has(group.extension))) {
      continue;
    }
    if (in_core && is_replaced(group)) continue;
    if (group.members.empty() && !wanted(group.extension)) continue;
    if (!in_core && std::ranges::count(extensions, std::string_view(group.extension)) == 0) {
      extensions.push_back(group.extension);
    }
    if (group.members.empty()) {
      names.emplace_back(group.extension);
    } else {
      groups.push_back(&group);
      structs_.push_back({group.structure_type});
    }
  }
  for (std::size_t i = 1; i < structs_.size(); ++i) structs_[i - 1].next = &structs_[i];
  api.GetPhysicalDeviceFeatures2(physical.handle,
                                 reinterpret_cast<VkPhysicalDeviceFeatures2*>(structs_.data()));
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const auto offered = std::exchange(structs_[i].flags, {});
    for (const FeatureMember& member : groups[i]->members) {
      if (offered[member.position] == VK_FALSE || !wanted(member.name)) continue;
      structs_[i].flags[member.position] = VK_TRUE;
      names.emplace_back(member.name);
    }
  }
}

}  // namespace shadergen::detail
