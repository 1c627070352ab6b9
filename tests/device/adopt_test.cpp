#include "device/common.hpp"

namespace shadergen {
namespace {

// A driver that fails on request, and is otherwise the real one.
struct Faulty {
  static inline PFN_vkGetInstanceProcAddr instance_function;
  static inline PFN_vkGetDeviceProcAddr device_function;
  static inline VkDeviceSize largest_allocation;
  static inline bool lost;

  static VKAPI_ATTR VkResult VKAPI_CALL allocate(VkDevice device,
                                                 const VkMemoryAllocateInfo* request,
                                                 const VkAllocationCallbacks* host,
                                                 VkDeviceMemory* memory) {
    if (request->allocationSize > largest_allocation) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    return reinterpret_cast<PFN_vkAllocateMemory>(device_function(device, "vkAllocateMemory"))(
        device, request, host, memory);
  }
  static VKAPI_ATTR VkResult VKAPI_CALL wait(VkDevice device, uint32_t count, const VkFence* fences,
                                             VkBool32 all, uint64_t timeout) {
    const VkResult result = reinterpret_cast<PFN_vkWaitForFences>(
        device_function(device, "vkWaitForFences"))(device, count, fences, all, timeout);
    return lost ? VK_ERROR_DEVICE_LOST : result;
  }
  static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL of_device(VkDevice device, const char* name) {
    if (std::string_view(name) == "vkAllocateMemory")
      return reinterpret_cast<PFN_vkVoidFunction>(allocate);
    if (std::string_view(name) == "vkWaitForFences")
      return reinterpret_cast<PFN_vkVoidFunction>(wait);
    return device_function(device, name);
  }
  static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL of_instance(VkInstance instance,
                                                              const char* name) {
    if (std::string_view(name) != "vkGetDeviceProcAddr") return instance_function(instance, name);
    device_function = reinterpret_cast<PFN_vkGetDeviceProcAddr>(instance_function(instance, name));
    return reinterpret_cast<PFN_vkVoidFunction>(of_device);
  }
  static AdoptedDevice over(AdoptedDevice real) {
    instance_function = std::exchange(real.get_instance_proc_addr, of_instance);
    largest_allocation = UINT64_MAX;
    lost = false;
    return real;
  }
};

// `device` plays the application. When it goes, the layer reports whatever the guest leaked.
class Adopted : public DeviceTest {
 protected:
  Device guest{Faulty::over(device.handles())};
};

TEST_F(Adopted, WorksOnTheApplicationsBuffersAndImages) {
  const auto theirs = device.upload(counting<uint32_t>(20));
  const auto once = guest.adopt<uint32_t>(theirs.handle(), 20);
  const auto twice = guest.adopt<uint32_t>(theirs.handle(), 20);
  Commands commands = guest.record();
  increment(increment(commands, once), twice).submit().wait();
  EXPECT_EQ(commands.barrier_count(), 1);
  EXPECT_EQ(device.download(theirs), counting<uint32_t>(20, 2));
  EXPECT_THAT(refusal_of([&] { guest.download(once); }), HasSubstr("adopted without the usage"));

  const Image image = device.image({Format::rgba32f, ImageShape::d3, {2, 1, 1}});
  device.upload(counting<float>(8), image);
  const Image volume = guest.adopt({image.handle(), image.options(), VK_IMAGE_USAGE_SAMPLED_BIT});
  const auto y = guest.buffer<float>(8);
  guest.record().dispatch(kernels::sample::get(), {.volume = volume, .y = y}, Threads{2}).submit();
  EXPECT_EQ(guest.download(y), counting<float>(8));
}

TEST_F(Adopted, ALargeTransferGoesInPieces) {
  const auto values = counting<uint32_t>((9 << 20) + 3);
  EXPECT_TRUE(guest.download(guest.upload(values)) == values);
}

TEST_F(Adopted, RunningOutOfMemoryIsAnErrorThatPasses) {
  Faulty::largest_allocation = 1 << 20;
  EXPECT_THAT(refusal_of([&] { guest.buffer(2 << 20); }),
              HasSubstr("cannot allocate 2097152 bytes: out of device memory"));
  EXPECT_THAT(refusal_of([&] { guest.image({.extent = {1024, 1024}}); }),
              HasSubstr("out of device memory"));
  EXPECT_EQ(guest.statistics().memory_bytes, 0);
  EXPECT_EQ(guest.download(guest.upload(counting<float>(100))), counting<float>(100));
}

TEST_F(Adopted, ALostDeviceIsAnError) {
  const auto values = guest.upload(counting<uint32_t>(4));
  Faulty::lost = true;
  Commands commands = guest.record();
  EXPECT_THAT(refusal_of([&] { increment(commands, values).submit().wait(); }),
              HasSubstr("the device was lost"));
  EXPECT_THAT(refusal_of([&] { guest.download(values); }), HasSubstr("the device was lost"));
}

}  // namespace
}  // namespace shadergen
