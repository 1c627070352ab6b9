// The layer's side of the loader's interface: instances, devices and the lookup of functions.
#include <algorithm>
#include <cstdio>
#include <shared_mutex>

#include "platform/process.hpp"
#include "sanitize/layer/device.hpp"

namespace shadergen::tool::layer {
namespace {

// A dispatchable handle starts with a pointer to the loader's table, which an instance shares with
// its physical devices, and a device with its queues and command buffers.
template <typename State>
class Registry {
 public:
  static Registry& get() {
    static auto* const kRegistry = new Registry;
    return *kRegistry;
  }

  void add(const void* handle, std::unique_ptr<State> state) {
    const std::lock_guard lock(mutex_);
    states_[key_of(handle)] = std::move(state);
  }
  State& find(const void* handle) {
    const std::shared_lock lock(mutex_);
    return *states_.at(key_of(handle));
  }
  std::unique_ptr<State> remove(const void* handle) {
    const std::lock_guard lock(mutex_);
    return std::move(states_.extract(key_of(handle)).mapped());
  }

 private:
  static const void* key_of(const void* handle) { return *static_cast<const void* const*>(handle); }

  std::shared_mutex mutex_;
  std::unordered_map<const void*, std::unique_ptr<State>> states_;
};

std::string_view without_suffix(std::string_view name) {
  if (name.ends_with("KHR") || name.ends_with("EXT")) name.remove_suffix(3);
  return name;
}

// An extension's name comes first, as that is null unless the program has turned it on.
template <typename Handle>
PFN_vkVoidFunction load_any_name(auto next, Handle handle, std::string_view name) {
  for (const char* const suffix : {"KHR", "EXT", ""}) {
    const std::string full = std::string(without_suffix(name)) + suffix;
    if (const PFN_vkVoidFunction function = next(handle, full.c_str())) return function;
  }
  return nullptr;
}

template <typename Info>
Info* find_loader_info(const void* chain, VkStructureType type, VkLayerFunction function) {
  const Info* info = find_in_chain<Info>(chain, type);
  while (info != nullptr && info->function != function)
    info = find_in_chain<Info>(info->pNext, type);
  return const_cast<Info*>(info);
}

VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo* info,
                                               const VkAllocationCallbacks* callbacks,
                                               VkInstance* made) {
  try {
    settings();
  } catch (const Error& error) {
    std::fputs(error.what(), stderr);
    return VK_ERROR_INITIALIZATION_FAILED;
  }
  auto* const link = find_loader_info<VkLayerInstanceCreateInfo>(
      info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO);
  const PFN_vkGetInstanceProcAddr next = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;
  const auto create = reinterpret_cast<PFN_vkCreateInstance>(next(nullptr, "vkCreateInstance"));
  const VkResult result = create(info, callbacks, made);
  if (result != VK_SUCCESS) return result;

  auto instance = std::make_unique<Instance>(Instance{*made, next});
#define SHADERGEN_LOAD(name) \
  instance->vk.name = reinterpret_cast<PFN_vk##name>(next(*made, "vk" #name));
  SHADERGEN_LAYER_INSTANCE_FUNCTIONS(SHADERGEN_LOAD)
#undef SHADERGEN_LOAD
  // The loader answers for either name of this one, but the program may have turned on neither.
  if (info->pApplicationInfo == nullptr ||
      info->pApplicationInfo->apiVersion < VK_API_VERSION_1_1) {
    const bool has_extension = std::ranges::any_of(
        std::span(info->ppEnabledExtensionNames, info->enabledExtensionCount),
        [](std::string_view name) { return name == "VK_KHR_get_physical_device_properties2"; });
    instance->has_properties2 = has_extension;
    if (has_extension) {
      instance->vk.GetPhysicalDeviceProperties2 =
          reinterpret_cast<PFN_vkGetPhysicalDeviceProperties2>(
              next(*made, "vkGetPhysicalDeviceProperties2KHR"));
    }
  }
  Registry<Instance>::get().add(*made, std::move(instance));
  return result;
}

VKAPI_ATTR void VKAPI_CALL destroy_instance(VkInstance handle,
                                            const VkAllocationCallbacks* callbacks) {
  if (handle != nullptr)
    Registry<Instance>::get().remove(handle)->vk.DestroyInstance(handle, callbacks);
}

VKAPI_ATTR void VKAPI_CALL get_properties(VkPhysicalDevice physical,
                                          VkPhysicalDeviceProperties2* properties) {
  Registry<Instance>::get().find(physical).vk.GetPhysicalDeviceProperties2(physical, properties);
  report_wanted_subgroup_size(*properties);
}

Features features_of(const VkDeviceCreateInfo& info) {
  const auto has = [&]<typename Struct>(VkStructureType type, VkBool32 Struct::* feature) {
    const auto* const found = find_in_chain<Struct>(info.pNext, type);
    return found != nullptr && found->*feature != VK_FALSE;
  };
  const auto* const chained = find_in_chain<VkPhysicalDeviceFeatures2>(
      info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
  const VkPhysicalDeviceFeatures* const core =
      chained != nullptr ? &chained->features : info.pEnabledFeatures;
  const auto* const group = find_in_chain<VkDeviceGroupDeviceCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
  constexpr auto k12 = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES;
  constexpr auto k13 = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES;
  return {.robust_buffers = core != nullptr && core->robustBufferAccess != VK_FALSE,
          .robust_images = has(k13, &VkPhysicalDeviceVulkan13Features::robustImageAccess) ||
                           has(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_ROBUSTNESS_FEATURES,
                               &VkPhysicalDeviceImageRobustnessFeatures::robustImageAccess) ||
                           has(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT,
                               &VkPhysicalDeviceRobustness2FeaturesEXT::robustImageAccess2),
          .subgroup_size_control =
              has(k13, &VkPhysicalDeviceVulkan13Features::subgroupSizeControl) ||
              has(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES,
                  &VkPhysicalDeviceSubgroupSizeControlFeatures::subgroupSizeControl),
          .imageless_framebuffers =
              has(k12, &VkPhysicalDeviceVulkan12Features::imagelessFramebuffer) ||
              has(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGELESS_FRAMEBUFFER_FEATURES,
                  &VkPhysicalDeviceImagelessFramebufferFeatures::imagelessFramebuffer),
          .several_gpus = group != nullptr && group->physicalDeviceCount > 1};
}

VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice physical,
                                             const VkDeviceCreateInfo* info,
                                             const VkAllocationCallbacks* callbacks,
                                             VkDevice* made) {
  const auto loader_info = [&](VkLayerFunction function) {
    return find_loader_info<VkLayerDeviceCreateInfo>(
        info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, function);
  };
  auto device = std::make_unique<Device>();
  device->instance = Registry<Instance>::get().find(physical);
  device->set_loader_data = loader_info(VK_LOADER_DATA_CALLBACK)->u.pfnSetDeviceLoaderData;
  VkLayerDeviceLink*& link = loader_info(VK_LAYER_LINK_INFO)->u.pLayerInfo;
  device->next = link->pfnNextGetDeviceProcAddr;
  const auto create = reinterpret_cast<PFN_vkCreateDevice>(
      link->pfnNextGetInstanceProcAddr(device->instance.handle, "vkCreateDevice"));
  link = link->pNext;
  const VkResult result = create(physical, info, callbacks, made);
  if (result != VK_SUCCESS) return result;

  device->physical = physical;
  device->handle = *made;
#define SHADERGEN_LOAD(name) \
  device->vk.name = reinterpret_cast<PFN_vk##name>(load_any_name(device->next, *made, "vk" #name));
  SHADERGEN_LAYER_DEVICE_FUNCTIONS(SHADERGEN_LOAD)
#undef SHADERGEN_LOAD
  device->features = features_of(*info);
  device->subgroups = ask_subgroup_support(*device);
  Registry<Device>::get().add(*made, std::move(device));
  write_records({report::Count{report::Event::device_opened}});
  return result;
}

VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice handle, const VkAllocationCallbacks* callbacks) {
  if (handle == nullptr) return;
  std::unique_ptr<Device> device = Registry<Device>::get().remove(handle);
  device->vk.DeviceWaitIdle(handle);
  check_arrived(*device);
  const PFN_vkDestroyDevice destroy = device->vk.DestroyDevice;
  device.reset();
  destroy(handle, callbacks);
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_function(VkDevice handle, const char* name);
VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_function(VkInstance handle, const char* name);

PFN_vkVoidFunction find_hook(std::string_view name) {
  static const auto* const kHooks = [] {
    const Hooks own{SHADERGEN_HOOK(GetInstanceProcAddr, get_instance_function),
                    SHADERGEN_HOOK(GetDeviceProcAddr, get_device_function),
                    SHADERGEN_HOOK(CreateInstance, create_instance),
                    SHADERGEN_HOOK(DestroyInstance, destroy_instance),
                    SHADERGEN_HOOK(GetPhysicalDeviceProperties2, get_properties),
                    SHADERGEN_HOOK(CreateDevice, create_device),
                    SHADERGEN_HOOK(DestroyDevice, destroy_device)};
    auto* const all = new std::unordered_map<std::string_view, PFN_vkVoidFunction>;
    for (const Hooks& hooks : {own, resource_hooks(), descriptor_hooks(), kernel_hooks(),
                               command_hooks(), dispatch_hooks(), submit_hooks(), wait_hooks()}) {
      for (const Hook& hook : hooks) all->emplace(without_suffix(hook.name), hook.function);
    }
    return all;
  }();
  const auto found = kHooks->find(without_suffix(name));
  return found != kHooks->end() ? found->second : nullptr;
}

// A function that the next layer lacks stays null.
PFN_vkVoidFunction hooked(PFN_vkVoidFunction next, const char* name) {
  const PFN_vkVoidFunction hook = next != nullptr ? find_hook(name) : nullptr;
  return hook != nullptr ? hook : next;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_function(VkDevice handle, const char* name) {
  return hooked(device_of(handle).next(handle, name), name);
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_function(VkInstance handle,
                                                               const char* name) {
  // The loader may ask for this one with a handle that it has not finished making.
  const std::string_view wanted = name;
  if (handle == nullptr || wanted == "vkCreateInstance") return find_hook(name);
  return hooked(Registry<Instance>::get().find(handle).next(handle, name), name);
}

}  // namespace

Device& device_of(const void* handle) { return Registry<Device>::get().find(handle); }

}  // namespace shadergen::tool::layer

VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* interface) {
  constexpr uint32_t kVersion = 2;
  if (interface->loaderLayerInterfaceVersion < kVersion) return VK_ERROR_INITIALIZATION_FAILED;
  // It stays loaded between instances, as its globals are never destroyed.
  shadergen::tool::keep_this_library_loaded();
  interface->loaderLayerInterfaceVersion = kVersion;
  interface->pfnGetInstanceProcAddr = shadergen::tool::layer::get_instance_function;
  interface->pfnGetDeviceProcAddr = shadergen::tool::layer::get_device_function;
  interface->pfnGetPhysicalDeviceProcAddr = nullptr;
  return VK_SUCCESS;
}
