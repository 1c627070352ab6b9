// Uses the runtime, an op and a generated header. Without an argument it needs no device.
#include <iostream>
#include <kernels.hpp>
#include <shadergen/ops.hpp>
#include <shadergen/runtime.hpp>
#include <shadergen/tuning.hpp>

namespace {

void run_on_device() {
  shadergen::Device device;
  const auto x = device.upload(std::array{1.0F, 2.0F});
  const auto y = device.buffer<float>(3);
  auto commands = device.record();
  commands.dispatch(kernels::scale::get(), {.x = x, .y = x, .push = {2, 3}}, shadergen::Threads{2});
  shadergen::ops::pad(device, commands, {.input = {1, 1, 1, 2}, .w = {1, 0}}, 9, x, y);
  commands.submit();
  for (const float value : device.download(y)) std::cout << value << ' ';
}

}  // namespace

int main(int argc, char** /*argv*/) {
  shadergen::Tuning tuning;
  tuning.set({"d", "o", {}, {"k", {{"A", 0.1}, {"B", 1000}, {"C", -2.5e-30}}}, 1});
  std::cout << to_string(shadergen::Tuning::parse(tuning.text()).entries()[0].choice) << '\n';
  try {
    shadergen::NamedArguments(kernels::tiled::get()).set("TILE", 1.5);
  } catch (const shadergen::Error& error) {
    std::cout << error.what() << '\n';
  }
  if (argc > 1) run_on_device();
}
