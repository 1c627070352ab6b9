#pragma once

#include <shadergen/device.hpp>

#include "execute/dispatch/bound_array.hpp"

namespace shadergen::tool {

// An array on the device, as a buffer or an image.
class DeviceArray {
 public:
  // With `zeroed` it starts as zeros. With `is_read_only`, its guard is poison.
  DeviceArray(Device& device, SharedArray array, bool zeroed, bool is_read_only);

  // Empty for an image.
  BufferRange buffer() const;
  // A sampler is for an image.
  Resource resource(Sampler sampler = {}) const;
  Resource resource_with_guard(const Device& device) const;
  // What it holds now, in the type and shape that it was given.
  Array download(Device& device) const;
  // Completes "<the array> was written ..." if the guard has changed. Otherwise "".
  std::string overrun(Device& device) const;

 private:
  void upload(Device& device, const std::string& bytes);
  BufferRange guard() const;

  SharedArray array_;
  char guard_byte_;
  Buffer<> buffer_;
  Image image_;
};

}  // namespace shadergen::tool
