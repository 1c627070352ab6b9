#include <gmock/gmock.h>

#include <shadergen/device_info.hpp>

#include "support/refusal.hpp"

namespace shadergen {
namespace {

TEST(DeviceInfo, KnowsTheNamesOfFeatures) {
  const DeviceInfo device{.features = {"shaderFloat16"}};
  EXPECT_THAT(known_features(), testing::Contains("shaderInt8"));
  EXPECT_TRUE(device.has("shaderFloat16"));
  EXPECT_FALSE(device.has("shaderInt8"));
  EXPECT_EQ(refusal_of([&] { device.has("shaderInt7"); }),
            "the runtime knows no device feature 'shaderInt7'");
}

TEST(DeviceInfo, FoldsWorkgroupsIntoRows) {
  DeviceInfo device;
  device.properties.limits.maxComputeWorkGroupCount[0] = 100;
  const Groups groups = device.folded(250);
  EXPECT_EQ(groups.x, 84);
  EXPECT_EQ(groups.y, 3);
}

}  // namespace
}  // namespace shadergen
