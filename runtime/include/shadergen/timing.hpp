// How long work takes on a device.
#pragma once

#include "device.hpp"

namespace shadergen {

// The median time of what `record` records, in microseconds, once the device is warm. Short work is
// recorded many times over in one submission, so the time includes a barrier but no submission.
double measure(Device& device, const std::function<void(Commands&)>& record, int runs = 5);

}  // namespace shadergen
