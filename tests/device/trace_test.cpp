// Traces, and labels for graphics debuggers.
#include "device/common.hpp"
#include "support/hooks.hpp"
#include "support/regex.hpp"

namespace shadergen {
namespace {

// Each span as its name, after a dot for each label round it.
std::vector<std::string> outline_of(const Trace& trace) {
  std::vector<std::string> names;
  names.reserve(trace.spans.size());
  for (const TraceSpan& span : trace.spans)
    names.push_back(std::string(span.depth, '.') + span.name);
  return names;
}

class Tracing : public DeviceTest {
 protected:
  void SetUp() override {
    if (device.info().has_timestamps) return;
    EXPECT_THROW(device.record({.trace = true}), Unsupported);
    GTEST_SKIP() << "the device lacks timestamps";
  }

  Buffer<uint32_t> values = device.buffer<uint32_t>(1000);
  Buffer<uint32_t> others = device.buffer<uint32_t>(1000);
};

TEST_F(Tracing, TimesEveryCommandInsideItsLabels) {
  const auto counts = device.upload(std::vector<uint32_t>{1, 1, 1});
  Commands commands = device.record({.trace = true});
  commands.fill(values, 5).begin_label("outer").begin_label("inner");
  increment(commands, values).end_label().copy(values, others).end_label();
  commands.dispatch(kernels::increment::get(), {.values = values}, Indirect{counts});
  const Trace trace = commands.submit().trace();

  ASSERT_THAT(outline_of(trace),
              ElementsAre("fill", "outer", ".inner", "..increment", ".copy", "increment"));
  EXPECT_THAT(device.download(others), Each(6));
  const uint32_t threads = device.prepare(kernels::increment::get())[0];
  EXPECT_THAT(trace.spans[3].workgroups, ElementsAre((1000 + threads - 1) / threads, 1, 1));
  EXPECT_THAT(trace.spans[5].workgroups, Each(0));
  const auto end_of = [&](size_t i) { return trace.spans[i].start + trace.spans[i].microseconds; };
  constexpr double kRounding = 1e-6;
  for (const auto& [earlier, later] : {std::pair(0, 1), {2, 4}, {1, 5}})
    EXPECT_LE(end_of(earlier), trace.spans[later].start + kRounding) << earlier;
  for (const auto& [inner, outer] : {std::pair(3, 2), {2, 1}, {4, 1}}) {
    EXPECT_GE(trace.spans[inner].start, trace.spans[outer].start) << inner;
    EXPECT_LE(end_of(inner), end_of(outer) + kRounding) << inner;
  }
  EXPECT_GT(end_of(5), 0);
}

TEST_F(Tracing, FollowsALongRecordingThroughSeveralRuns) {
  device.record().fill(values).submit();
  Commands commands = device.record({.trace = true});
  commands.begin_label("left open");
  for (int i = 0; i < 200; ++i) increment(commands, values);
  const Submission first = commands.submit();
  commands.submit();
  EXPECT_THAT(first.trace().table(), ContainsRegex(" 200 +[0-9.]+    increment, "));
  EXPECT_THAT(device.download(values), Each(400));
}

TEST_F(Tracing, LeavesOutACommandThatThrowsOrDoesNothing) {
  Commands commands = device.record({.trace = true});
  EXPECT_THROW(commands.copy(values, others.slice(0, 1)), Error);
  EXPECT_EQ(refusal_of([&] { commands.end_label(); }), "end_label has no begin_label");
  increment(commands, values.slice(0, 0)).fill(values);
  EXPECT_THAT(outline_of(commands.submit().trace()), ElementsAre("fill"));
}

TEST_F(Tracing, MustBeAskedFor) {
  EXPECT_THAT(refusal_of([&] { device.record().fill(values).submit().trace(); }),
              HasSubstr("record({.trace = true})"));
}

// Makes every device say that one tool is attached to it.
template <VkToolPurposeFlagsEXT Purposes>
PFN_vkVoidFunction with_a_tool(std::string_view name, PFN_vkVoidFunction function) {
  SHADERGEN_WRAP_IF_NAMED(vkEnumerateDeviceExtensionProperties,
                          [](auto real, auto physical, auto layer, auto count, auto extensions) {
                            const VkResult result = real(physical, layer, count, extensions);
                            if (extensions != nullptr) extensions[*count] = {"VK_EXT_tooling_info"};
                            ++*count;
                            return result;
                          })
  SHADERGEN_WRAP_IF_NAMED(vkGetPhysicalDeviceToolPropertiesEXT,
                          [](auto, auto, auto count, auto tools) {
                            *count = 1;
                            if (tools != nullptr) tools->purposes = Purposes;
                            return VK_SUCCESS;
                          })
  return function;
}

// What a debugger would see of a label round a dispatch.
std::string labels_with(DeviceOptions options, const Hook& tool = {}) {
  static std::string seen;
  seen.clear();
  options.get_instance_proc_addr =
      hooked(checked_device().handles().get_instance_proc_addr,
             [tool](std::string_view name, PFN_vkVoidFunction function) {
               SHADERGEN_WRAP_IF_NAMED(vkCmdBeginDebugUtilsLabelEXT,
                                       [](auto real, auto commands, auto label) {
                                         (seen += label->pLabelName) += '(';
                                         real(commands, label);
                                       })
               SHADERGEN_WRAP_IF_NAMED(vkCmdEndDebugUtilsLabelEXT, [](auto real, auto commands) {
                 seen += ')';
                 real(commands);
               })
               return tool ? tool(name, function) : function;
             });
  Device device(options);
  Commands commands = device.record();
  increment(commands.begin_label("layer"), device.buffer<uint32_t>(4)).submit().wait();
  return seen;
}

TEST(Labels, NameEachDispatchOnRequest) {
  EXPECT_EQ(labels_with({}), "layer()");
  EXPECT_EQ(labels_with({.labels = true}), "layer(increment())");
}

TEST(Labels, NameEachDispatchUnderAToolThatShowsThem) {
  EXPECT_EQ(labels_with({}, with_a_tool<VK_TOOL_PURPOSE_PROFILING_BIT_EXT>), "layer()");
  EXPECT_EQ(labels_with({}, with_a_tool<VK_TOOL_PURPOSE_DEBUG_MARKERS_BIT_EXT>),
            "layer(increment())");
}

}  // namespace
}  // namespace shadergen
