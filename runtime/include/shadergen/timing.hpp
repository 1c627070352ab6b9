// How long work takes on a device.
#pragma once

#include <functional>
#include <vector>

#include "device.hpp"

namespace shadergen {

// Records once, submits `runs` times, and gives the seconds that each took. Where the queue has no
// timestamps, all times here are by the host's clock, and include the submission.
std::vector<double> time_runs(Device& device, const std::function<void(Commands&)>& record,
                              std::size_t runs = 1);

// The median time of what `record` records, in microseconds; see `warm_up`. Short work is
// recorded many times over in one submission, so the time includes a barrier but no submission.
double measure(Device& device, const std::function<void(Commands&)>& record, int runs = 5);
// The time of each of those runs, least first.
std::vector<double> measure_each(Device& device, const std::function<void(Commands&)>& record,
                                 int runs = 5);

// Keeps the device busy with what `record` records. A GPU that has idled for a few seconds, as
// while pipelines are made, may run several times slower until it has worked for a part of a
// second.
void warm_up(Device& device, const std::function<void(Commands&)>& record);

}  // namespace shadergen
