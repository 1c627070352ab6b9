// Transfers on the mock driver, whose cached memory is not coherent.
#include <gmock/gmock.h>

#include <cstdlib>
#include <numeric>

#include "support/device.hpp"
#include "support/hooks.hpp"

namespace shadergen {
namespace {

class MappedMemory : public testing::Test {
 protected:
  MappedMemory() {
    setenv("VK_DRIVER_FILES", SHADERGEN_MOCK_DRIVER, 1);
    unsetenv("SHADERGEN_DEVICE");
    std::iota(values.begin(), values.end(), 1);
  }

  // `first` is as in mock_memory.hpp. Calls of the function named `dropped` go nowhere.
  Device device_with(const char* first, std::string_view dropped = "") {
    setenv("SHADERGEN_MOCK_MEMORY", first, 1);
    const auto hook = [=, this](std::string_view name, PFN_vkVoidFunction function) {
      const auto submit = [this](auto real, auto... arguments) {
        ++submissions;
        return real(arguments...);
      };
      SHADERGEN_WRAP_IF_NAMED(vkQueueSubmit, submit)
      if (name != dropped) return function;
      return wrap<PFN_vkFlushMappedMemoryRanges>(function, [](auto...) { return VK_SUCCESS; });
    };
    DeviceOptions options = checked_options();
    options.get_instance_proc_addr = hooked(Device().handles().get_instance_proc_addr, hook);
    return Device(options);
  }

  // Through a copy on the device, so that the host cannot merely read back its own cache.
  std::vector<uint32_t> round_trip(Device device) const {
    const auto copy = device.buffer<uint32_t>(values.size());
    device.record().copy(device.upload(values), copy).submit();
    return device.download(copy);
  }

  std::vector<uint32_t> values = std::vector<uint32_t>(1001);
  int submissions = 0;
};

TEST_F(MappedMemory, TheMockCatchesAMissingFlushOrInvalidation) {
  EXPECT_EQ(round_trip(device_with("cached")), values);
  EXPECT_NE(round_trip(device_with("cached", "vkFlushMappedMemoryRanges")), values);
  EXPECT_NE(round_trip(device_with("cached", "vkInvalidateMappedMemoryRanges")), values);
}

TEST_F(MappedMemory, ADownloadReadsCachedMemoryWhereverTheDataIs) {
  for (const char* first : {"coherent", "unmapped"}) {
    EXPECT_EQ(round_trip(device_with(first)), values) << first;
    EXPECT_NE(round_trip(device_with(first, "vkInvalidateMappedMemoryRanges")), values) << first;
  }
  Device device = device_with("coherent", "vkInvalidateMappedMemoryRanges");
  const Image image = device.image({Format::r32ui, ImageShape::d2, {1001, 1}});
  device.upload(values, image);
  EXPECT_NE(device.download<uint32_t>(image), values);
}

TEST_F(MappedMemory, AnUploadIsStagedOnlyIfTheMemoryIsNotMapped) {
  for (const auto& [first, expected] : {std::pair("coherent", 0), {"cached", 0}, {"unmapped", 2}}) {
    Device device = device_with(first);
    submissions = 0;
    device.upload(values, device.upload(values));
    EXPECT_EQ(submissions, expected) << first;
  }
}

TEST_F(MappedMemory, AnUploadLeavesWhatTheDeviceWroteBesideIt) {
  Device device = device_with("cached");
  const auto neighbour = device.buffer<uint32_t>(1);
  const auto buffer = device.upload(values);
  device.record().fill(neighbour, 7).fill(buffer, 7).submit();
  std::vector<uint32_t> expected(values.size(), 7);
  // An atom is 64 of these.
  for (const auto& [first, count] : {std::pair(1, 2), {64, 3}, {130, 62}, {256, 64}, {960, 41}}) {
    device.upload(std::span(values).subspan(first, count), buffer.slice(first, count));
    std::copy_n(&values[first], count, &expected[first]);
  }
  EXPECT_EQ(device.download(buffer), expected);
  EXPECT_THAT(device.download(buffer.slice(66, 2)), testing::ElementsAre(67, 7));
  EXPECT_THAT(device.download(neighbour), testing::ElementsAre(7));
}

}  // namespace
}  // namespace shadergen
