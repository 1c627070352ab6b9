#pragma once

#include <functional>
#include <shadergen/device.hpp>

#include "support/wrap.hpp"

namespace shadergen {

// Gets a function's name and the driver's own, and gives the one that the runtime is to call.
using Hook = std::function<PFN_vkVoidFunction(std::string_view name, PFN_vkVoidFunction real)>;

// A vkGetInstanceProcAddr that passes every function through `hook`. There is one hook at a time.
inline PFN_vkGetInstanceProcAddr hooked(PFN_vkGetInstanceProcAddr lookup, const Hook& hook) {
  const auto of_device = [hook](auto real, VkDevice device, const char* name) {
    return hook(name, real(device, name));
  };
  const auto of_instance = [=](auto real, VkInstance instance, const char* name) {
    return std::string_view(name) == "vkGetDeviceProcAddr"
               ? wrap<PFN_vkGetDeviceProcAddr>(real(instance, name), of_device)
               : hook(name, real(instance, name));
  };
  return reinterpret_cast<PFN_vkGetInstanceProcAddr>(
      wrap<PFN_vkGetInstanceProcAddr>(reinterpret_cast<PFN_vkVoidFunction>(lookup), of_instance));
}

// The same device, to be adopted through `hook`.
inline AdoptedDevice hooked(AdoptedDevice device, const Hook& hook) {
  device.get_instance_proc_addr = hooked(device.get_instance_proc_addr, hook);
  return device;
}

}  // namespace shadergen
