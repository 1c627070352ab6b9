#include <random>

#include "device/common.hpp"

namespace shadergen {
namespace {

using Hazards = DeviceTest;

TEST_F(Hazards, ThreeIncrementsTakeTwoBarriersAndCanBeSubmittedAgain) {
  const auto values = device.upload(counting<uint32_t>(37));
  Commands commands = device.record();
  for (int i = 0; i < 3; ++i) increment(commands, values);
  EXPECT_EQ(commands.barrier_count(), 2);
  commands.submit();
  EXPECT_EQ(device.download(values), counting<uint32_t>(37, 3));
  commands.submit();
  const Submission last = commands.submit();
  last.wait();
  EXPECT_TRUE(last.done());
  EXPECT_EQ(device.download(values), counting<uint32_t>(37, 9));
}

TEST_F(Hazards, ARecordingIsRefusedUntilAllThatItRequiresAreSubmitted) {
  const auto x = device.buffer<uint32_t>(2);
  const auto y = poisoned<uint32_t>(device, 2);
  Commands low = device.record();
  Commands high = device.record();
  Commands commands = device.record();
  commands.require(low.fill(x.slice(0, 1), 1).as_prerequisite("low"))
      .require(high.fill(x.slice(1, 1), 2).as_prerequisite("high"))
      .require(commands.as_prerequisite("itself"));
  EXPECT_EQ(refusal_of([&] { commands.submit(); }),
            "submit low first, as this one needs its results");
  low.submit();
  EXPECT_THAT(refusal_of([&] { commands.submit(); }), HasSubstr("submit high first"));
  high.submit();
  commands.copy(x, y).submit();
  EXPECT_THAT(device.download(y), ElementsAre(1, 2));
}

TEST_F(Hazards, APrerequisiteOutlivesItsRecording) {
  const Prerequisite dropped = device.record().as_prerequisite("the dropped one");
  const Prerequisite done = [&] {
    Commands commands = device.record();
    Prerequisite made = commands.as_prerequisite("the submitted one");
    commands.submit().wait();
    return made;
  }();
  device.record().require(done).submit().wait();
  EXPECT_THAT(refusal_of([&] { device.record().require(dropped).submit(); }),
              HasSubstr("the dropped one"));
}

TEST_F(Hazards, ReadersNeedNoBarrierUntilAWriteFollows) {
  const auto x = device.upload(std::vector<float>(64, 1));
  const auto y = poisoned<float>(device, 128);
  Commands commands = device.record();
  scale(commands, x, y.slice(0, 64), 2);
  scale(commands, x, y.slice(64, 64), 3);
  EXPECT_EQ(commands.barrier_count(), 0);
  commands.fill(x, 0);
  EXPECT_EQ(commands.barrier_count(), 1);
  commands.submit();
  EXPECT_THAT(device.download(y.slice(62, 4)), ElementsAre(2, 2, 3, 3));
  EXPECT_THAT(device.download(x), Each(0));
}

TEST_F(Hazards, AnImageIsWrittenThenSampledThenCopied) {
  const Image volume = device.image({Format::rgba32f, ImageShape::d3, {3, 2, 2}});
  const auto sampled = poisoned<float>(device, 48);
  const auto copied = poisoned<float>(device, 48);
  Commands commands = device.record();
  for (const float base : {5.0F, 7.0F}) {
    commands.dispatch(kernels::paint::get(), {.volume = volume, .base = base}, Threads{3, 2, 2});
    commands.dispatch(kernels::sample::get(), {.volume = volume, .y = sampled}, Threads{3, 2, 2});
  }
  commands.copy(volume, copied).submit();
  commands.submit();
  EXPECT_THAT(device.download(sampled.slice(40, 8)), ElementsAre(1, 1, 1, 7, 2, 1, 1, 7));
  EXPECT_EQ(device.download(copied), device.download(sampled));

  device.upload(counting<float>(48), volume);
  device.record()
      .dispatch(kernels::sample::get(), {.volume = volume, .y = sampled}, Threads{3, 2, 2})
      .submit();
  EXPECT_EQ(device.download(sampled), counting<float>(48));
  EXPECT_EQ(device.download<float>(volume), counting<float>(48));
}

TEST_F(Hazards, IndirectCountsWaitForTheKernelThatWritesThem) {
  const auto counts = device.upload(std::vector<uint32_t>{1, 0, 0});
  const auto other = device.upload(std::vector<uint32_t>{0});
  const auto values = device.upload(std::vector<uint32_t>(48, 0));
  Commands commands = device.record();
  increment(commands, counts);
  // The barrier between these two holds back only dispatches, not the reading of counts.
  increment(increment(commands, other), other);
  const Grid grid = Indirect{counts};
  commands.dispatch(kernels::increment::get(), {.values = values}, grid).submit();
  EXPECT_EQ(commands.barrier_count(), 2);
  EXPECT_THAT(device.download(values.slice(31, 2)), ElementsAre(1, 0));
}

TEST_F(Hazards, AKernelThatListsItsAddressesWaitsOnlyForThoseBuffers) {
  const auto library = glsl(R"(
    #extension GL_EXT_buffer_reference : require
    layout(buffer_reference, buffer_reference_align = 4) buffer Cell { uint value; };
    layout(push_constant) uniform P { Cell from; Cell to; };
    layout(binding = 0) readonly buffer F { uint factor; };
    void main() { to.value = from.value * factor; })");
  if (skips_without_features_of(device, library.kernel())) return;
  const auto cells = device.upload(std::vector<uint32_t>{0, 0, 0});
  const auto factor = device.upload(std::vector<uint32_t>{2});
  Commands commands = device.record();
  const auto multiply = [&](const BufferRange& from, const BufferRange& to) {
    NamedArguments arguments(library.kernel());
    arguments.bind("factor", factor).set("from", from.address()).set("to", to.address());
    return commands.dispatch(arguments, Groups{1}, {.reads = {from}, .writes = {to}})
        .barrier_count();
  };
  const auto cell = [&](std::uint64_t index) { return cells.slice(index, 1); };
  {
    const auto gone = device.upload(std::vector<uint32_t>{5});
    EXPECT_EQ(multiply(gone, cell(0)), 0);
    EXPECT_EQ(multiply(gone, cell(1)), 0);
  }
  EXPECT_EQ(multiply(cell(1), cell(2)), 1) << "a read after a write";
  EXPECT_EQ(multiply(cell(0), cell(1)), 2) << "a write after a read";
  EXPECT_EQ(increment(commands, factor).barrier_count(), 3) << "its bindings count too";
  EXPECT_EQ(multiply(cell(2), cell(0)), 4);
  EXPECT_THAT(refusal_of([&] {
                commands.dispatch(kernels::increment::get(), {.values = cells}, Groups{1},
                                  {.reads = {BufferRange()}});
              }),
              HasSubstr("the buffer was never made"));
  // This would take the memory of `gone`, if the recording had let go of it.
  const auto usurper = device.upload(std::vector<uint32_t>{7});
  commands.submit();
  EXPECT_THAT(device.download(cells), ElementsAre(60, 20, 20));
}

// The layer judges the barriers, and a model on the host the values.
TEST(RandomCommands, GiveWhatTheyGiveInOrderOnTheHost) {
  constexpr std::size_t kPart = 64;
  for (const bool pushed : {true, false}) {
    Device device(options_without(pushed ? std::vector<std::string>{}
                                         : std::vector<std::string>{"VK_KHR_push_descriptor"}));
    std::mt19937 random(pushed ? 1 : 2);
    std::vector<float> model = random_floats(12 * kPart, 3);
    std::array<Buffer<float>, 3> buffers;
    for (std::size_t i = 0; i < 3; ++i) {
      buffers[i] = device.upload(std::span(model).subspan(4 * i * kPart, 4 * kPart));
    }
    Commands commands = device.record();
    for (int turn = 0; turn < 400; ++turn) {
      const std::size_t parts = 1 + random() % 2;
      const auto pick = [&] { return random() % 3 * 4 + random() % (5 - parts); };
      const auto view = [&](std::size_t at) {
        return buffers[at / 4].slice(at % 4 * kPart, parts * kPart);
      };
      const std::size_t from = pick();
      const std::size_t to = pick();
      if (from < to + parts && to < from + parts) continue;
      const bool copies = random() % 4 == 0;
      copies ? commands.copy(view(from), view(to)) : scale(commands, view(from), view(to), -1);
      for (std::size_t i = 0; i < parts * kPart; ++i)
        model[to * kPart + i] = model[from * kPart + i] * (copies ? 1.0F : -1.0F);
      if (turn % 40 != 0) continue;
      commands.submit();
      commands = device.record();
      const std::vector<float> fresh = random_floats(parts * kPart, turn);
      device.upload(fresh, view(to));
      std::ranges::copy(fresh, &model[to * kPart]);
    }
    commands.submit();
    for (std::size_t i = 0; i < 3; ++i) {
      EXPECT_THAT(device.download(buffers[i]), ElementsAreArray(&model[4 * i * kPart], 4 * kPart));
    }
  }
}

TEST(RandomCommands, TheLayerWouldNoticeAMissingBarrier) {
  if (!has_validation_layer()) GTEST_SKIP() << "there is no validation layer";
  std::string said;
  Device device({.disabled = {"VK_KHR_push_descriptor"},
                 .validation = true,
                 .on_message = [&](const Message& message) { said += message.text; }});
  const auto buffer = device.buffer<uint32_t>(4);
  const AdoptedDevice& vulkan = device.handles();
  const auto fill = reinterpret_cast<PFN_vkCmdFillBuffer>(
      vulkan.get_instance_proc_addr(vulkan.instance, "vkCmdFillBuffer"));
  Commands commands = device.record();
  fill(commands.fill(buffer).handle(), buffer.handle(), 0, 16, 1);
  EXPECT_THAT(std::exchange(said, ""), HasSubstr("WRITE_AFTER_WRITE"));
  Commands after_a_kernel = device.record();
  fill(increment(after_a_kernel, buffer).handle(), buffer.handle(), 0, 16, 1);
  EXPECT_THAT(said, HasSubstr("WRITE_AFTER_"));
}

TEST_F(Hazards, TimestampsMeasureWork) {
  if (!device.info().has_timestamps) GTEST_SKIP() << "the device lacks timestamps";
  const auto values = poisoned<uint32_t>(device, 1 << 16);
  Commands commands = device.record();
  std::vector<Timestamp> marks{commands.timestamp()};
  marks.reserve(71);
  for (int i = 0; i < 70; ++i) marks.push_back(increment(commands, values).timestamp());
  const Submission done = commands.submit();
  EXPECT_GT(done.seconds(marks[0], marks[1]), 0);
  EXPECT_GT(done.seconds(marks[0], marks[70]), done.seconds(marks[0], marks[1]));
  EXPECT_THAT(refusal_of([&] { done.seconds(marks[1], marks[0]); }), HasSubstr("wrong order"));
}

}  // namespace
}  // namespace shadergen
