#pragma once

#include <vulkan/vulkan_core.h>

#include <optional>
#include <utility>

namespace shadergen {

template <typename Function>
struct Wrapper;

template <typename Result, typename... Arguments>
struct Wrapper<Result(VKAPI_PTR*)(Arguments...)> {
  template <typename Body>
  struct Around {
    static inline Result(VKAPI_PTR* real)(Arguments...);
    static inline std::optional<Body> body;
    static VKAPI_ATTR Result VKAPI_CALL call(Arguments... arguments) {
      return (*body)(real, arguments...);
    }
  };
};

// A Vulkan function of that type, which calls `body(real, arguments...)`. Each lambda stands in for
// one function at a time. Null if `real` is.
template <typename Function, typename Body>
PFN_vkVoidFunction wrap(PFN_vkVoidFunction real, Body body) {
  using Around = typename Wrapper<Function>::template Around<Body>;
  if (real == nullptr) return nullptr;
  Around::real = reinterpret_cast<Function>(real);
  Around::body.emplace(std::move(body));
  return reinterpret_cast<PFN_vkVoidFunction>(Around::call);
}

// In a function that is given the `name` of a Vulkan `function`.
#define SHADERGEN_WRAP_IF_NAMED(wanted, body) \
  if (name == #wanted) return wrap<PFN_##wanted>(function, body);

// The struct of that type in the chain that starts at `first`, or null.
template <typename Struct>
Struct* in_chain(void* first, VkStructureType type) {
  auto* link = static_cast<VkBaseOutStructure*>(first);
  while (link != nullptr && link->sType != type) link = link->pNext;
  return reinterpret_cast<Struct*>(link);
}

}  // namespace shadergen
