// What changes with the versions of Vulkan and SPIR-V. Hooks play the loaders and drivers that
// differ.
#include "device/common.hpp"
#include "support/hooks.hpp"

namespace shadergen {
namespace {

class Versions : public DeviceTest {
 protected:
  void SetUp() override {
    if (device.info().vulkan_version < VK_API_VERSION_1_3)
      GTEST_SKIP() << "the device lacks Vulkan 1.3";
  }

  Device through(const Hook& hook) const {
    return Device(
        {.get_instance_proc_addr = hooked(device.handles().get_instance_proc_addr, hook)});
  }

  // Its driver has several subgroup sizes, and records in `required` what a pipeline asks for.
  Device with_varying_subgroups(VkShaderStageFlags may_require) {
    return through([=, this](std::string_view name, PFN_vkVoidFunction function) {
      if (name == "vkCreateComputePipelines") {
        return wrap<PFN_vkCreateComputePipelines>(
            function,
            [this](auto real, auto owner, auto cache, auto count, auto* info, auto... rest) {
              const auto* size =
                  static_cast<const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo*>(
                      info->stage.pNext);
              required = size != nullptr ? size->requiredSubgroupSize : 0;
              return real(owner, cache, count, info, rest...);
            });
      }
      if (name != "vkGetPhysicalDeviceProperties2") return function;
      return wrap<PFN_vkGetPhysicalDeviceProperties2>(
          function, [=](auto real, auto gpu, auto* all) {
            real(gpu, all);
            if (auto* sizes = in_chain<VkPhysicalDeviceSubgroupSizeControlProperties>(
                    all, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES)) {
              sizes->minSubgroupSize = 1;
              sizes->requiredSubgroupSizeStages = may_require;
            }
          });
    });
  }

  uint32_t required = 0;
};

TEST_F(Versions, ADeviceMayBeNewerThanItsLoader) {
  const Device behind_old_loader = through([](std::string_view name, PFN_vkVoidFunction function) {
    if (name != "vkEnumerateInstanceVersion") return function;
    return wrap<PFN_vkEnumerateInstanceVersion>(function, [](auto /*real*/, uint32_t* version) {
      *version = VK_API_VERSION_1_1;
      return VK_SUCCESS;
    });
  });
  EXPECT_EQ(behind_old_loader.info().vulkan_version, VK_API_VERSION_1_3);
}

TEST_F(Versions, AGivenLoaderOfVulkan10IsRefused) {
  const auto hook = [](std::string_view name, PFN_vkVoidFunction function) {
    return name == "vkEnumerateInstanceVersion" ? nullptr : function;
  };
  EXPECT_THAT(refusal_of([&] { through(hook); }), HasSubstr("older than Vulkan 1.1"));
}

TEST_F(Versions, TheEntryPointListsNoBindingThatTheLayoutLacks) {
  const auto library = compile({.inputs = {"k.comp"},
                                .files = {{"k.comp", R"(#version 450
      layout(binding = 0) buffer Idle { float idle; };
      layout(binding = 1) buffer Y { float y; };
      layout(set = 1, binding = 1) uniform sampler2D picture;
      void main() { y = 7; })"}},
                                .optimization = "0",
                                .target_env = "vulkan1.2"});
  std::size_t words = 0;
  Device watched = through([&](std::string_view name, PFN_vkVoidFunction function) {
    if (name != "vkCreateShaderModule") return function;
    return wrap<PFN_vkCreateShaderModule>(function,
                                          [&](auto real, auto owner, auto* info, auto... rest) {
                                            words = info->codeSize / sizeof(uint32_t);
                                            return real(owner, info, rest...);
                                          });
  });
  watched.prepare(library.kernel());
  EXPECT_EQ(words, library.kernel().spirv().size() - 2);

  const auto y = poisoned<float>(device, 1);
  device.record().dispatch(NamedArguments(library.kernel()).bind("y", y), Groups{1}).submit();
  EXPECT_THAT(device.download(y), ElementsAre(7));
}

TEST_F(Versions, ABroadcastMayTakeItsLaneFromABuffer) {
  const auto library = glsl(R"(
    #extension GL_KHR_shader_subgroup_ballot : require
    layout(local_size_x = 4) in;
    layout(binding = 0) buffer Y { uint y[]; };
    void main() { y[1 + gl_LocalInvocationIndex] = subgroupBroadcast(gl_SubgroupInvocationID, y[0]); })",
                            "vulkan1.2");
  const auto y = device.upload(std::vector<uint32_t>{3, 0, 0, 0, 0});
  device.record().dispatch(NamedArguments(library.kernel()).bind("y", y), Groups{1}).submit();
  EXPECT_THAT(device.download(y), Each(3));
  EXPECT_THAT(
      Device(options_without({"subgroupBroadcastDynamicId"})).why_unsupported(library.kernel()),
      HasSubstr("needs subgroupBroadcastDynamicId"));
}

constexpr const char* kLanes = R"(
  #extension GL_KHR_shader_subgroup_basic : require
  layout(binding = 0) buffer Y { uint y; };
  void main() { y = gl_SubgroupSize; })";

TEST_F(Versions, ASubgroupSizeThatMayVaryIsHeldAtTheUsualOne) {
  Device varying = with_varying_subgroups(VK_SHADER_STAGE_COMPUTE_BIT);
  varying.prepare(glsl(kLanes, "vulkan1.3").kernel());
  EXPECT_EQ(required, varying.info().subgroup_size);
  varying.prepare(glsl(kLanes, "vulkan1.2").kernel());
  EXPECT_EQ(required, 0);
}

TEST_F(Versions, ASubgroupSizeThatCannotBeHeldIsNotPromised) {
  const Device varying = with_varying_subgroups(0);
  const auto verdict = [&](const std::string& target_env) {
    const std::string spec =
        "k: {params: {SUBGROUP_SIZE: " + std::to_string(varying.info().subgroup_size) + "}}";
    return varying.why_unsupported(
        compile({.inputs = {"k.yaml"},
                 .files = {{"k.yaml", spec}, {"k.glsl", std::string("#version 450") + kLanes}},
                 .target_env = target_env})
            .kernel());
  };
  EXPECT_EQ(verdict("vulkan1.2"), "");
  EXPECT_THAT(verdict("vulkan1.3"), HasSubstr("does not promise to a kernel built for Vulkan 1.3"));
}

}  // namespace
}  // namespace shadergen
