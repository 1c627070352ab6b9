#include <iostream>
#include <kernels.hpp>
#include <shadergen/runtime.hpp>

int main() try {
  shadergen::Device device;
  auto x = device.upload(std::vector<float>{1, 2, 3});
  auto y = device.buffer<float>(3);
  auto commands = device.record();
  commands.dispatch(kernels::scale::get<{.dtype = kernels::scale::Dtype::float_}>(),
                    {.x = x, .y = y, .push = {.count = 3, .factor = 2}}, shadergen::Threads{3});
  commands.dispatch(kernels::shift::get(), {.y = y}, shadergen::Threads{3});
  commands.submit().wait();
  for (const float value : device.download(y)) std::cout << value << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
