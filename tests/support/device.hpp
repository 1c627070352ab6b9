#pragma once

#include <gtest/gtest.h>

#include <shadergen/runtime.hpp>

#include "support/refusal.hpp"

namespace shadergen {

// True unless $SHADERGEN_TEST_NO_LAYER is set, for a machine without it.
bool has_validation_layer();

// Validation, with that of synchronisation, under which any message fails the running test.
DeviceOptions checked_options();

// One for the whole program. Where there is no device or no layer, the test that asks fails.
Device& checked_device();

// These mark the running test as skipped, with the reason, if the device lacks something. They
// return whether they did, and the test may go on with what it can run.
bool skips_without(const Device& device, std::initializer_list<std::string_view> features);
bool skips_without_features_of(const Device& device, Kernel kernel);
// For a fault of that driver's own. `what` completes "the device ...".
bool skips_on_swiftshader(const Device& device, std::string_view what);

class DeviceTest : public testing::Test {
 protected:
  Device& device = checked_device();
};

// Uniform in [low, high), and the same for the same seed.
std::vector<float> random_floats(std::size_t count, unsigned seed, float low = -1, float high = 1);

// Full of a large number in every float and integer type, so that a missed write shows. It is not
// a NaN, which some kernels are meant to write.
template <typename T>
Buffer<T> poisoned(Device& device, std::uint64_t count) {
  auto buffer = device.buffer<T>(count);
  device.record().fill(buffer, 0x7a7a7a7a).submit();
  return buffer;
}

}  // namespace shadergen
