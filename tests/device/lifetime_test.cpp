#include <thread>

#include "device/common.hpp"
#include "support/allocations.hpp"

namespace shadergen {
namespace {

using Lifetime = DeviceTest;

TEST_F(Lifetime, ABufferMayGoWhileItsWorkRuns) {
  const auto y = poisoned<float>(device, 1 << 20);
  {
    Commands commands = device.record();
    scale(commands, device.upload(std::vector<float>(y.size(), 3)), y, 2).submit();
  }
  const auto successor = device.buffer<float>(y.size(), Memory::host);
  std::ranges::fill(successor.mapped(), 0.0F);
  EXPECT_EQ(std::ranges::count(device.download(y), 6.0F), y.size());
}

TEST(Memory, TenThousandBuffersShareAFewBlocksAndGiveThemBack) {
  Device device(checked_options());
  std::vector<Buffer<uint32_t>> buffers;
  Commands commands = device.record();
  for (uint32_t i = 0; i < 10'000; ++i) {
    commands.fill(buffers.emplace_back(device.buffer<uint32_t>(1 + i % 2000)), i);
  }
  commands.submit().wait();
  commands = device.record();
  EXPECT_LE(device.statistics().memory_blocks, 6);
  for (uint32_t i = 0; i < buffers.size(); i += 97)
    ASSERT_THAT(device.download(buffers[i]), Each(i));
  buffers.clear();
  EXPECT_LE(device.statistics().memory_blocks, 2);
}

TEST(Memory, AHundredThousandDispatchesThatNobodyWaitsForStayBounded) {
  Device device;  // the layer would take minutes
  const auto total = device.upload(std::vector<uint32_t>{0});
  std::uint64_t most = 0;
  for (int batch = 0; batch < 2000; ++batch) {
    Commands commands = device.record();
    commands.keep(device.buffer(256 << 10));
    for (int i = 0; i < 50; ++i) increment(commands, total);
    commands.submit();
    most = std::max(most, device.statistics().memory_bytes);
  }
  EXPECT_THAT(device.download(total), ElementsAre(100'000));
  EXPECT_LE(most, 128 << 20);
}

TEST(Memory, ADispatchAllocatesNothing) {
  Device device;  // the layer allocates
  const auto x = device.buffer<float>(1);
  const auto y = device.buffer<float>(1);
  const auto values = device.buffer<uint32_t>(1);
  Commands commands = device.record();
  const auto allocations_of = [&](int turns) {
    const std::size_t before = allocations;
    for (int i = 0; i < turns; ++i) increment(scale(scale(commands, x, y, 2), y, x, 3), values);
    return allocations - before;
  };
  EXPECT_GT(allocations_of(1), 0);
  // Without push descriptors, a list of ever larger pools grows.
  EXPECT_LE(allocations_of(1000), device.info().has("VK_KHR_push_descriptor") ? 0 : 4);
}

TEST_F(Lifetime, AnEmptySliceOfBytesReachesNoneOfItsBuffer) {
  const auto library = glsl(R"(
    #extension GL_EXT_shader_8bit_storage : require
    layout(binding = 0) buffer Y { uint8_t y[]; };
    void main() { if (y.length() > 0) y[0] = uint8_t(9); })");
  if (skips_without_features_of(device, library.kernel())) return;
  const auto bytes = device.upload(std::vector<uint8_t>{1, 2});
  device.record()
      .dispatch(NamedArguments(library.kernel()).bind("y", bytes.slice(0, 0)), Groups{1})
      .submit();
  EXPECT_THAT(device.download(bytes), ElementsAre(1, 2));
}

TEST_F(Lifetime, TwoThreadsRecordAndSubmitAtOnce) {
  const auto shared = device.upload(std::vector<uint32_t>(16, 0));
  const auto work = [&](int tile) {
    for (int turn = 0; turn < 50; ++turn) {
      const auto y = device.buffer<float>(1);
      const Image volume = device.image({Format::rgba32f, ImageShape::d3, {1, 1, 1}});
      Commands commands = device.record();
      commands.dispatch(kernels::tiled::get(), {.y = y, .spec = {.TILE = tile + turn % 2}},
                        Groups{1});
      commands.dispatch(kernels::paint::get(), {.volume = volume, .base = 9.0F}, Groups{1});
      increment(commands, shared).submit();
      ASSERT_THAT(device.download(y), ElementsAre(1000 + 2 * (tile + turn % 2)));
      ASSERT_THAT(device.download<float>(volume), ElementsAre(0, 0, 0, 9));
    }
  };
  std::thread other(work, 20);
  work(21);
  other.join();
  EXPECT_THAT(device.download(shared), Each(100));
}

// With no layer and no waiting, the threads spend their time in what they share.
TEST(TwoThreads, ContendForMemoryCommandBuffersAndPipelines) {
  Device device;
  const auto shared = device.buffer<uint32_t>(1);
  const auto work = [&](uint32_t own) {
    const kernels::tiled::Spec spec{.local_size_x = own};
    for (uint32_t turn = 0; turn < 20'000; ++turn) {
      const auto buffer = device.buffer<uint32_t>(1 + turn % 64, Memory::host);
      buffer.mapped()[0] = own;
      Commands commands = device.record();
      ASSERT_EQ(device.prepare(kernels::tiled::get(), bytes_of(spec))[0], own);
      // Each recording comes to the shared buffer at a place of its own.
      if (own == 1) commands.keep(buffer);
      ASSERT_EQ(commands.fill(shared).fill(buffer).fill(shared).barrier_count(), 1);
      ASSERT_EQ(buffer.mapped()[0], own);
    }
  };
  std::thread other(work, 1);
  work(2);
  other.join();
}

TEST(Memory, WhatOutlivesItsDeviceIsHarmless) {
  std::optional<Device> device(checked_options());
  const auto values = device->upload(counting<uint32_t>(8));
  Commands commands = device->record();
  const Submission submission = increment(commands, values).submit();
  device.reset();
  EXPECT_TRUE(submission.done());
  EXPECT_THAT(refusal_of([&] { commands.submit(); }), HasSubstr("its Device is gone"));
}

TEST_F(Lifetime, NothingRunsForZeroThreadsOrAnEmptyTensor) {
  const auto empty = device.upload(std::vector<uint32_t>{});
  const auto values = device.upload(std::vector<uint32_t>{5});
  const Image flat = device.image({Format::rgba32f, ImageShape::d3, {4, 0, 4}});
  Commands commands = device.record();
  increment(commands, empty).copy(empty, empty).fill(empty).copy(flat, empty);
  commands.dispatch(kernels::increment::get(), {.values = values}, Threads{1, 0});
  commands.dispatch(kernels::increment::get(), {.values = values.slice(1, 0)}, Threads{16})
      .submit();
  EXPECT_THAT(device.download(empty), ElementsAre());
  EXPECT_THAT(device.download<float>(flat), ElementsAre());
  EXPECT_THAT(device.download(values), ElementsAre(5));
}

}  // namespace
}  // namespace shadergen
