#pragma once

#include <gmock/gmock.h>

#include <numeric>
#include <shadergen/compiler.hpp>

#include "device_kernels.hpp"
#include "support/device.hpp"

namespace shadergen {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::ElementsAreArray;
using testing::HasSubstr;

// One kernel, named "k". `text` follows "#version 450".
inline CompiledLibrary glsl(const std::string& text, const std::string& target_env = "vulkan1.1") {
  return compile({.inputs = {"k.comp"},
                  .files = {{"k.comp", "#version 450\n" + text}},
                  .target_env = target_env});
}

template <typename T>
std::vector<T> counting(std::size_t count, T first = 0) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

inline Commands& increment(Commands& commands, const BufferView<uint32_t>& values) {
  return commands.dispatch(kernels::increment::get(), {.values = values}, Threads{values.size()});
}

inline Commands& scale(Commands& commands, const BufferView<float>& x, const BufferView<float>& y,
                       float factor) {
  return commands.dispatch(kernels::scale::get(),
                           {.x = x, .y = y, .push = {static_cast<uint32_t>(x.size()), factor}},
                           Threads{x.size()});
}

inline DeviceOptions options_without(std::vector<std::string> features) {
  DeviceOptions options = checked_options();
  options.disabled = std::move(features);
  return options;
}

}  // namespace shadergen
