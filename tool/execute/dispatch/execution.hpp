#pragma once

#include <set>

#include "execute/dispatch/dispatch.hpp"
#include "reflect/interface.hpp"

namespace shadergen::tool {

struct DownloadedArray {
  Array values;
  std::string unwritten;  // completes "<the binding> ...", or is empty if all of it was written
};

using DownloadedArrays = std::map<const DeviceArray*, DownloadedArray>;

// Dispatches that are recorded once, and then run in order as often as their checks need.
class Execution {
 public:
  // Throws shadergen::Error if a pipeline cannot be made, or an argument does not suit its kernel.
  Execution(Device& device, const std::vector<const Dispatch*>& dispatches);

  // Gives every array its initial contents again.
  void reset_arrays();
  // Waits for the dispatches, and returns the seconds that they took on the device.
  double run();
  // What the arrays hold after `run`. If any poison seems to be left, the dispatches run once more
  // on zeros, which tells unwritten elements from those that the kernel gave the same value.
  DownloadedArrays download(const std::set<const DeviceArray*>& wanted);

 private:
  Device& device_;
  Commands commands_;
  Timestamp start_{}, end_{};
  std::set<SharedArray> arrays_;
};

// Bounds checks, which some drivers never turn off, silently drop a stray write. Until
// Dispatch::hide_guards, this puts the guards inside the buffers that the kernel writes, so that
// DeviceArray::overrun sees that write. A buffer whose length the kernel reads keeps its size.
// Returns whether any binding changed.
bool expose_guards(Device& device, Dispatch& dispatch, const Interface& interface);

}  // namespace shadergen::tool
