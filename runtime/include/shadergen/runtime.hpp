// All of the runtime.
//
//   shadergen::Device device;
//   auto x = device.upload(input);
//   auto y = device.buffer<float>(input.size());
//   auto commands = device.record();
//   commands.dispatch(kernels::scale::get(), {.x = x, .y = y, .push = {.count = n, .factor = 2}},
//                     shadergen::Threads{n});
//   commands.submit().wait();
//   std::vector<float> output = device.download(y);
#pragma once

#include "commands.hpp"
#include "device.hpp"
#include "named_arguments.hpp"
#include "resources.hpp"
