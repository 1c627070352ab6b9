#include "platforms/mock_memory.hpp"

#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "support/wrap.hpp"

namespace shadergen::mock {
namespace {

constexpr VkMemoryPropertyFlags kUnmapped = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
constexpr VkMemoryPropertyFlags kVisible = kUnmapped | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
constexpr VkMemoryPropertyFlags kCoherent = kVisible | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
constexpr VkMemoryPropertyFlags kCached = kVisible | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
constexpr char kStale = 0x5b;

std::vector<VkMemoryPropertyFlags> memory_types() {
  const char* chosen = std::getenv("SHADERGEN_MOCK_MEMORY");
  const std::map<std::string, std::vector<VkMemoryPropertyFlags>> orders{
      {"coherent", {kCoherent, kCached}},
      {"cached", {kCached, kCoherent}},
      {"unmapped", {kUnmapped, kCoherent, kCached}}};
  return orders.at(chosen != nullptr ? chosen : "coherent");
}

void describe(VkPhysicalDeviceMemoryProperties& memory) {
  memory.memoryTypeCount = 0;
  for (const VkMemoryPropertyFlags flags : memory_types())
    memory.memoryTypes[memory.memoryTypeCount++] = {flags, 0};
}
void describe(VkPhysicalDeviceMemoryProperties2& all) { describe(all.memoryProperties); }

void describe(VkMemoryRequirements& needs) {
  needs.memoryTypeBits = (1U << memory_types().size()) - 1;
}
void describe(VkMemoryRequirements2& all) { describe(all.memoryRequirements); }

struct CachedMemory {
  VkDeviceSize size = 0;
  char* real = nullptr;
  std::string hosts_copy;
};

std::mutex mutex;
std::map<VkDeviceMemory, CachedMemory> cached;

VkResult allocate(PFN_vkAllocateMemory real, VkDevice device, const VkMemoryAllocateInfo* request,
                  const VkAllocationCallbacks* callbacks, VkDeviceMemory* memory) {
  VkMemoryAllocateInfo of_only_type = *request;
  of_only_type.memoryTypeIndex = 0;
  const VkResult result = real(device, &of_only_type, callbacks, memory);
  const std::lock_guard lock(mutex);
  if (result == VK_SUCCESS && memory_types().at(request->memoryTypeIndex) == kCached)
    cached[*memory].size = request->allocationSize;
  return result;
}

void release(PFN_vkFreeMemory real, VkDevice device, VkDeviceMemory memory,
             const VkAllocationCallbacks* callbacks) {
  const std::lock_guard lock(mutex);
  cached.erase(memory);
  real(device, memory, callbacks);
}

VkResult map(PFN_vkMapMemory real, VkDevice device, VkDeviceMemory memory, VkDeviceSize offset,
             VkDeviceSize size, VkMemoryMapFlags flags, void** data) {
  const VkResult result = real(device, memory, offset, size, flags, data);
  const std::lock_guard lock(mutex);
  if (const auto found = cached.find(memory); result == VK_SUCCESS && found != cached.end()) {
    found->second.real = static_cast<char*>(*data) - offset;
    found->second.hosts_copy.assign(found->second.size, kStale);
    *data = &found->second.hosts_copy[offset];
  }
  return result;
}

template <bool kFlush>
VkResult synchronise(PFN_vkFlushMappedMemoryRanges /*real*/, VkDevice /*device*/, uint32_t count,
                     const VkMappedMemoryRange* ranges) {
  const std::lock_guard lock(mutex);
  for (const VkMappedMemoryRange& range : std::span(ranges, count)) {
    const auto found = cached.find(range.memory);
    if (found == cached.end()) continue;
    char* real = found->second.real + range.offset;
    char* copy = &found->second.hosts_copy[range.offset];
    std::memcpy(kFlush ? real : copy, kFlush ? copy : real,
                std::min(range.size, found->second.size - range.offset));
  }
  return VK_SUCCESS;
}

}  // namespace

PFN_vkVoidFunction with_mocked_memory(std::string_view name, PFN_vkVoidFunction function) {
  const auto of_device = [](auto real, VkPhysicalDevice device, auto* memory) {
    real(device, memory);
    describe(*memory);
  };
  const auto of_resource = [](auto real, VkDevice device, auto resource, auto* needs) {
    real(device, resource, needs);
    describe(*needs);
  };
  const auto flush = [](auto... arguments) { return synchronise<true>(arguments...); };
  const auto invalidate = [](auto... arguments) { return synchronise<false>(arguments...); };
  SHADERGEN_WRAP_IF_NAMED(vkGetPhysicalDeviceMemoryProperties, of_device)
  SHADERGEN_WRAP_IF_NAMED(vkGetPhysicalDeviceMemoryProperties2, of_device)
  SHADERGEN_WRAP_IF_NAMED(vkGetBufferMemoryRequirements, of_resource)
  SHADERGEN_WRAP_IF_NAMED(vkGetBufferMemoryRequirements2, of_resource)
  SHADERGEN_WRAP_IF_NAMED(vkGetImageMemoryRequirements, of_resource)
  SHADERGEN_WRAP_IF_NAMED(vkGetImageMemoryRequirements2, of_resource)
  SHADERGEN_WRAP_IF_NAMED(vkAllocateMemory, allocate)
  SHADERGEN_WRAP_IF_NAMED(vkFreeMemory, release)
  SHADERGEN_WRAP_IF_NAMED(vkMapMemory, map)
  SHADERGEN_WRAP_IF_NAMED(vkFlushMappedMemoryRanges, flush)
  SHADERGEN_WRAP_IF_NAMED(vkInvalidateMappedMemoryRanges, invalidate)
  return function;
}

}  // namespace shadergen::mock
