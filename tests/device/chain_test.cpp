#include "device/common.hpp"
#include "support/hooks.hpp"

namespace shadergen {
namespace {

Commands& reverse(Commands& commands, const BufferView<uint32_t>& x,
                  const BufferView<uint32_t>& y) {
  return commands.dispatch(
      kernels::reverse::get(),
      {.push = {.x = x.address(), .y = y.address(), .n = static_cast<uint32_t>(x.size())}},
      Threads{x.size()}, {.reads = {x}, .writes = {y}, .chained = true});
}

class Chain : public DeviceTest {
 protected:
  void SetUp() override { skips_without_features_of(device, kernels::reverse::get()); }
};

// Returns the barriers between the dispatches.
std::size_t expect_a_long_chain_to_run_in_order(Device& device) {
  constexpr uint32_t kCount = 20'001;
  constexpr uint32_t kLength = 40;
  const Buffer<uint32_t> ends[] = {device.upload(counting<uint32_t>(kCount)),
                                   poisoned<uint32_t>(device, kCount)};
  Commands commands = device.record();
  const std::size_t first = reverse(commands, ends[0], ends[1]).barrier_count();
  for (uint32_t i = 1; i < kLength; ++i) reverse(commands, ends[i % 2], ends[1 - i % 2]);
  for (uint32_t run = 1; run <= 3; ++run) {
    commands.submit();
    EXPECT_EQ(device.download(ends[0]), counting<uint32_t>(kCount, run * kLength));
  }
  return commands.barrier_count() - first;
}

TEST_F(Chain, NeedsNoBarriersAndCanBeSubmittedAgain) {
  EXPECT_EQ(expect_a_long_chain_to_run_in_order(device), device.info().chains_dispatches ? 0 : 39);
}

TEST_F(Chain, HasBarriersWithADriverThatMayStartDispatchesInAnyOrder) {
  const auto as_unknown = [](std::string_view name, PFN_vkVoidFunction function) {
    SHADERGEN_WRAP_IF_NAMED(
        vkGetPhysicalDeviceProperties2, [](auto real, auto physical, auto properties) {
          real(physical, properties);
          for (auto* next = static_cast<VkBaseOutStructure*>(properties->pNext); next != nullptr;
               next = next->pNext) {
            if (next->sType != VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES) continue;
            reinterpret_cast<VkPhysicalDeviceDriverProperties*>(next)->driverID =
                VK_DRIVER_ID_MESA_RADV;
          }
        })
    return function;
  };
  Device other(hooked(device.handles(), as_unknown));
  EXPECT_FALSE(other.info().chains_dispatches);
  EXPECT_EQ(expect_a_long_chain_to_run_in_order(other), 39);
}

TEST_F(Chain, TellsEachDispatchHowManyWorkgroupsCameBefore) {
  const auto library = glsl(R"(
    #extension GL_EXT_buffer_reference : require
    layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };
    layout(push_constant) uniform P { uint chain_count; Words seen, chain_counter; };
    void main() {
      seen.at[0] = chain_count;
      atomicMax(seen.at[1], atomicAdd(chain_counter.at[0], 1) + 1);
    })");
  const auto seen = device.buffer<uint32_t>(6);
  Commands commands = device.record();
  commands.fill(seen);
  std::uint64_t next = 0;
  for (const Groups groups : {Groups{3}, Groups{2, 3, 4}, Groups{1}}) {
    const BufferRange own = seen.slice(2 * next++, 2);
    NamedArguments arguments(library.kernel());
    // This kernel does not wait.
    commands.barrier().dispatch(arguments.set("seen", own.address()), groups,
                                {.writes = {own}, .chained = true});
  }
  for (int run = 0; run < 2; ++run) {
    commands.submit();
    EXPECT_THAT(device.download(seen), ElementsAre(0, 3, 3, 27, 27, 28));
  }
}

TEST_F(Chain, AnyOtherCommandHasABarrierOnEitherSide) {
  const auto x = device.upload(counting<uint32_t>(100));
  const auto y = poisoned<uint32_t>(device, 100);
  const auto unrelated = device.upload(counting<uint32_t>(4));
  Commands commands = device.record();
  const std::size_t first = reverse(commands, x, y).barrier_count();
  EXPECT_EQ(increment(commands, y).barrier_count(), first + 1);
  EXPECT_EQ(reverse(commands, y, x).barrier_count(), first + 2);
  EXPECT_EQ(commands.fill(unrelated).barrier_count(), first + 3);
  EXPECT_EQ(reverse(commands, x, y).barrier_count(), first + 4);
  commands.copy(y, x);
  reverse(commands, x, y).submit();
  EXPECT_EQ(device.download(y), counting<uint32_t>(100, 5));
}

TEST_F(Chain, RefusesWhatCannotWaitOnACounter) {
  const auto x = device.upload(counting<uint32_t>(4));
  const auto with_count = [](const std::string& member) {
    return glsl(R"(
      #extension GL_EXT_buffer_reference : require
      layout(buffer_reference) buffer Cell { uint value; };
      layout(push_constant) uniform P { Cell chain_counter; )" +
                member + "; }; void main() { chain_counter.value = 1; }");
  };
  Commands commands = device.record();
  const Addressed listed{.writes = {x}, .chained = true};
  const auto reversing = [&](const Grid& grid, const Addressed& addressed) {
    return refusal_of([&] { commands.dispatch(kernels::reverse::get(), {}, grid, addressed); });
  };
  EXPECT_EQ(reversing(Groups{1}, {.chained = true}),
            "reverse: a chained dispatch must list its buffers");
  EXPECT_EQ(reversing(Groups{1}, {.writes = {x}}),
            "reverse: chain_counter is null; set `chained` beside the dispatch's buffers");
  EXPECT_EQ(reversing(Indirect{x}, listed), "reverse: a chained dispatch cannot be indirect");
  EXPECT_EQ(reversing(Groups{65535, 65535}, listed),
            "reverse: a chained dispatch may have 2^31 - 1 workgroups, and has 4294836225");
  EXPECT_EQ(refusal_of([&] {
              commands.dispatch(kernels::increment::get(), {.values = x}, Groups{1}, listed);
            }),
            "increment: a chained kernel cannot have bindings");
  for (const char* member : {"uint other", "float chain_count"}) {
    const auto library = with_count(member);
    NamedArguments countless(library.kernel());
    countless.set("chain_counter", 0);
    EXPECT_EQ(refusal_of([&] { commands.dispatch(countless, Groups{1}, listed); }),
              "k: a chained dispatch needs a push constant chain_count, an integer of 4 bytes");
  }
  commands.submit();
  EXPECT_EQ(device.download(x), counting<uint32_t>(4));
}

}  // namespace
}  // namespace shadergen
