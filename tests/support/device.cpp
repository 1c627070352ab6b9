#include "support/device.hpp"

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

}  // namespace

DeviceOptions checked_options() {
  return {.validation = true, .on_message = [](const Message& message) {
            ADD_FAILURE() << "validation layer: " << message.text;
          }};
}

Device& checked_device() {
  if (!kEnvironment->device) kEnvironment->device.emplace(checked_options());
  return *kEnvironment->device;
}

std::vector<float> random_floats(std::size_t count, unsigned seed, float low, float high) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> between(low, high);
  std::vector<float> values(count);
  for (float& value : values) value = between(random);
  return values;
}

}  // namespace shadergen
