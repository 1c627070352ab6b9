// What the tests of the bundled ops share.
#pragma once

#include <gmock/gmock.h>

#include <optional>
#include <random>
#include <set>
#include <string_view>

#include "support/device.hpp"
#include "trial.hpp"

namespace shadergen::reference {

inline constexpr Scalar kTypes[] = {Scalar::f32, Scalar::f16};
inline constexpr ops::Window kThreeByThree{.size = {3, 3}, .padding = {1, 1}};

// Validated, unless $SHADERGEN_TEST_NO_LAYER is set for a machine without the layer.
Device& test_device();
// With no layer, and so with every feature.
Device& bare_device();

// How many random shapes a test tries: `usual`, times $SHADERGEN_TEST_EFFORT if that is set.
int rounds(int usual);

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}
  std::uint32_t operator()(std::uint32_t low, std::uint32_t high) {
    return low + static_cast<std::uint32_t>(engine_() % (std::uint64_t{high} - low + 1));
  }
  bool one_in(std::uint32_t chances) { return (*this)(1, chances) == 1; }

 private:
  std::mt19937 engine_;
};

// Runs the task with each kernel that can, and expects the reference's result. With dice the
// constants are any that the op offers, and without them its favourites. If `only` names a kernel,
// no other runs. Returns the kernels that can run the task. On a device without f16, the
// test is marked as skipped, and goes on.
std::set<std::string> check_every_kernel(const Task& task, Scalar type, const Data& data = {},
                                         Dice* dice = nullptr, std::string_view only = {});
// The same for the chained kernels, on a device that can run them.
std::set<std::string> check_every_chained_kernel(const Task& task, Scalar type, Dice& dice);

// Why this build or device cannot run a kernel, or nothing if it can.
std::optional<std::string> reason_to_skip(const std::string& kernel);

template <typename Action>
void expect_refusal(const Action& action, const std::string& text) {
  EXPECT_THAT(action, testing::ThrowsMessage<Error>(testing::HasSubstr(text)));
}

}  // namespace shadergen::reference
