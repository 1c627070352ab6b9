#include "support/device.hpp"

#include <cstdlib>
#include <optional>
#include <random>

namespace shadergen {
namespace {

// The device goes while failures still count, so that the layer's word on leaks is heard.
class DeviceEnvironment : public testing::Environment {
 public:
  void TearDown() override { device.reset(); }

  std::optional<Device> device;
};

auto* const kEnvironment =
    static_cast<DeviceEnvironment*>(testing::AddGlobalTestEnvironment(new DeviceEnvironment));

void skip(const std::string& reason) { GTEST_SKIP() << reason; }

bool skips_unless_all(const Device& device, std::span<const std::string_view> features) {
  std::string missing;
  for (const std::string_view feature : features) {
    if (!device.info().has(feature)) (missing += missing.empty() ? "" : ", ") += feature;
  }
  if (!missing.empty()) skip("the device lacks " + missing);
  return !missing.empty();
}

}  // namespace

bool has_validation_layer() { return std::getenv("SHADERGEN_TEST_NO_LAYER") == nullptr; }

DeviceOptions checked_options() {
  return {.validation = has_validation_layer(), .on_message = [](const Message& message) {
            ADD_FAILURE() << "validation layer: " << message.text;
          }};
}

Device& checked_device() {
  if (!kEnvironment->device) kEnvironment->device.emplace(checked_options());
  return *kEnvironment->device;
}

bool skips_without(const Device& device, std::initializer_list<std::string_view> features) {
  return skips_unless_all(device, features);
}

bool skips_without_features_of(const Device& device, Kernel kernel) {
  std::vector<std::string_view> features;
  for (const Text& feature : kernel->features) features.push_back(feature.view());
  return skips_unless_all(device, features);
}

bool skips_on_swiftshader(const Device& device, std::string_view what) {
  const bool is_swiftshader = device.info().name.starts_with("SwiftShader");
  if (is_swiftshader) skip("the device " + std::string(what));
  return is_swiftshader;
}

std::vector<float> random_floats(std::size_t count, unsigned seed, float low, float high) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> between(low, high);
  std::vector<float> values(count);
  for (float& value : values) value = between(random);
  return values;
}

}  // namespace shadergen
