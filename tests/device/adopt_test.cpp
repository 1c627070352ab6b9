#include "device/common.hpp"

namespace shadergen {
namespace {

// `device` plays the application. When it goes, the layer reports whatever the guest leaked.
class Adopted : public DeviceTest {
 protected:
  Device guest{device.handles()};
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

TEST_F(Adopted, WhatTheDeviceWasNotCreatedWithIsRefused) {
  const Device bare(options_without({"VK_KHR_push_descriptor"}));
  AdoptedDevice claimed = bare.handles();
  claimed.features.emplace_back("VK_KHR_push_descriptor");
  EXPECT_THAT(refusal_of([&] { Device{claimed}; }), HasSubstr("lists VK_KHR_push_descriptor"));
  claimed.queue_family = 99;
  EXPECT_THAT(refusal_of([&] { Device{claimed}; }), HasSubstr("no queue family 99"));
}

TEST_F(Adopted, BracesMeanTheOptionsUnlessTheyNameHandles) {
  const Device own({.pipeline_cache = ""});
  const AdoptedDevice& vulkan = device.handles();
  const Device other({.instance = vulkan.instance,
                      .physical_device = vulkan.physical_device,
                      .device = vulkan.device,
                      .queue = vulkan.queue,
                      .queue_family = vulkan.queue_family});
  EXPECT_NE(own.handles().device, vulkan.device);
  EXPECT_EQ(other.handles().device, vulkan.device);
}

}  // namespace
}  // namespace shadergen
