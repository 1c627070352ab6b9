#include "harness.hpp"

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "support/device.hpp"

namespace shadergen::reference {

namespace {

Device& bare_device() {
  static Device device;
  return device;
}

// A validation layer hides the features that are newer than itself, such as cooperative matrices.
// Each kernel runs on the first of these that offers it.
std::vector<Device*> devices() {
  if (&test_device() == &bare_device()) return {&bare_device()};
  return {&test_device(), &bare_device()};
}

}  // namespace

Device& test_device() {
  return std::getenv("SHADERGEN_TEST_NO_LAYER") == nullptr ? checked_device() : bare_device();
}

int rounds(int usual) {
  const char* effort = std::getenv("SHADERGEN_TEST_EFFORT");
  return effort != nullptr ? usual * std::stoi(effort) : usual;
}

std::set<std::string> check_every_kernel(const Task& task, Scalar type, const Data& data,
                                         Dice* dice) {
  std::set<std::string> ran;
  for (Device* device : devices()) {
    Trial trial(*device, task, type, data);
    std::map<std::string, std::vector<KernelChoice>> by_kernel;
    for (KernelChoice& choice : trial.choices())
      by_kernel[choice.kernel].push_back(std::move(choice));
    for (const auto& [kernel, choices] : by_kernel) {
      if (!ran.insert(kernel).second) continue;
      const auto last = static_cast<std::uint32_t>(choices.size() - 1);
      const KernelChoice& choice = choices[dice != nullptr ? (*dice)(0, last) : 0];
      EXPECT_LE(trial.error(trial.prepare({.choice = choice})), trial.tolerance())
          << describe(task) << " as " << to_string(choice);
    }
  }
  EXPECT_FALSE(ran.empty()) << describe(task);
  return ran;
}

void expect_covered(const std::set<std::string>& ran, const std::vector<std::string>& kernels) {
  for (const std::string& name : kernels) {
    if (ran.contains(name)) continue;
    // Only the kernels for tensor cores have an excuse.
    ASSERT_THAT(name, testing::StartsWith("conv2d_tensor")) << "never ran";
    const KernelInfo* kernel = ops::find_kernel(name);
    const DeviceInfo& device = bare_device().info();
    const bool possible =
        kernel != nullptr && std::ranges::all_of(kernel->features, [&](const Text& feature) {
          return device.has(feature.view());
        });
    EXPECT_FALSE(possible) << name << " never ran";
    std::cout << "NOT RUN: " << name << ", which needs more than "
              << (kernel == nullptr ? "this shader compiler" : device.name) << " has\n";
  }
}

}  // namespace shadergen::reference
