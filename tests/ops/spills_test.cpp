// The kernels that the ops choose for an AMD card, as RADV compiles them with no card present.
#include <gmock/gmock.h>

#include <cstdlib>

#include "benchmarks/networks.hpp"
#include "common/planners.hpp"
#include "support/hooks.hpp"

namespace shadergen::reference {
namespace {

Device navi21() {
  unsetenv("VK_ICD_FILENAMES");
  unsetenv("VK_DRIVER_FILES");
  setenv("RADV_FORCE_FAMILY", "navi21", 1);
  DeviceOptions options{.device = "RADV NAVI21"};
  // An absent card has no memory, and so no room for any weights.
  const auto with_memory = [](std::string_view name, PFN_vkVoidFunction function) {
    SHADERGEN_WRAP_IF_NAMED(vkGetPhysicalDeviceMemoryProperties,
                            [](auto real, auto device, auto memory) {
                              real(device, memory);
                              memory->memoryHeapCount = 1;
                              memory->memoryHeaps[0].size = VkDeviceSize{16} << 30;
                            })
    return function;
  };
  options.get_instance_proc_addr =
      hooked(Device(options).handles().get_instance_proc_addr, with_memory);
  return Device(options);
}

std::vector<ops::Layer> layers() {
  std::vector<ops::Layer> all = resnet50(1).layers;
  std::ranges::copy(mobilenet_v2(32).layers, std::back_inserter(all));
  for (Task task : workloads()) {
    if (const auto* pool = std::get_if<ops::Pool2dShape>(&task)) all.emplace_back(*pool);
    auto* conv = std::get_if<ops::Conv2dShape>(&task);
    if (conv == nullptr) continue;
    all.emplace_back(*conv);
    conv->layout = ops::Layout::nhwc;
    all.emplace_back(*conv);
  }
  return all;
}

TEST(OnNavi21, TheChosenKernelsKeepTheirTilesInRegisters) {
  const Device device = navi21();
  for (const ops::Layer& layer : layers()) {
    for (const Scalar type : {Scalar::f32, Scalar::f16}) {
      const ops::Plan plan = std::visit(
          [&](const auto& shape) { return ops::planner_for(device, shape, type)->plan({}); },
          layer);
      const ops::Specialization& pipeline = plan.launch.pipeline;
      EXPECT_THAT(device.pipeline_statistics(pipeline.kernel(), pipeline.constants()),
                  testing::Contains(testing::FieldsAre("Scratch size", testing::_, 0)))
          << to_string(pipeline.choice());
    }
  }
}

}  // namespace
}  // namespace shadergen::reference
