#include "harness.hpp"

#include <cstdlib>
#include <map>

namespace shadergen::reference {

Device& bare_device() {
  static Device device;
  return device;
}

namespace {

// A validation layer hides the features that are newer than itself, such as cooperative matrices.
// Each kernel runs on the first of these that offers it.
std::vector<Device*> devices() {
  if (&test_device() == &bare_device()) return {&bare_device()};
  return {&test_device(), &bare_device()};
}

std::set<std::string> check_kernels(const Task& task, Scalar type, const Data& data, Dice* dice,
                                    const ops::Options& options,
                                    const std::function<bool(std::string_view)>& is_wanted) {
  std::set<std::string> offered;
  for (Device* device : devices()) {
    Trial trial(*device, task, type, data);
    std::map<std::string, std::vector<KernelChoice>> by_kernel;
    for (KernelChoice& choice : trial.choices(SIZE_MAX, options))
      by_kernel[choice.kernel].push_back(std::move(choice));
    for (const auto& [kernel, choices] : by_kernel) {
      if (!offered.insert(kernel).second) continue;
      const auto last = static_cast<std::uint32_t>(choices.size() - 1);
      const KernelChoice& choice = choices[dice != nullptr ? (*dice)(0, last) : 0];
      if (!is_wanted(kernel)) continue;
      EXPECT_LE(trial.error(trial.prepare({.choice = choice})), trial.tolerance())
          << describe(task) << " as " << to_string(choice);
    }
  }
  EXPECT_FALSE(offered.empty()) << describe(task);
  return offered;
}

}  // namespace

Device& test_device() { return has_validation_layer() ? checked_device() : bare_device(); }

int rounds(int usual) {
  const char* effort = std::getenv("SHADERGEN_TEST_EFFORT");
  return effort != nullptr ? usual * std::stoi(effort) : usual;
}

std::set<std::string> check_every_kernel(const Task& task, Scalar type, const Data& data,
                                         Dice* dice, std::string_view only) {
  if (type == Scalar::f16 && !bare_device().info().has("storageBuffer16BitAccess")) {
    if (only.empty()) skips_without(bare_device(), {"storageBuffer16BitAccess"});
    return {};
  }
  return check_kernels(task, type, data, dice, {},
                       [&](std::string_view kernel) { return only.empty() || kernel == only; });
}

std::set<std::string> check_every_chained_kernel(const Task& task, Scalar type, Dice& dice) {
  return check_kernels(task, type, {}, &dice, {.chained = true},
                       [](std::string_view kernel) { return kernel.ends_with("_chained"); });
}

std::optional<std::string> reason_to_skip(const std::string& kernel) {
  const DeviceInfo& device = bare_device().info();  // no device at all is a failure
  const KernelInfo* info = ops::find_kernel(kernel);
  if (info == nullptr) return "this shader compiler has no cooperative matrices";
  for (const Text& feature : info->features) {
    if (!device.has(feature.view())) return "the device lacks " + std::string(feature.view());
  }
  return std::nullopt;
}

}  // namespace shadergen::reference
