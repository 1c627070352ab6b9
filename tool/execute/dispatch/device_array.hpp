#pragma once

#include <shadergen/device.hpp>

#include "execute/arrays/array.hpp"

namespace shadergen::tool {

// The axes of an image's array, slowest first and without the channels: "HW" for a 2D image.
std::string_view image_axes(ImageShape shape);

// How an array is taken, beyond what its binding declares.
struct DeviceArrayOptions {
  bool raw = false;                 // as a block's bytes, whatever its type
  Format format = Format::unknown;  // of an image; otherwise its type and channels choose one
  bool poisoned = false;            // it starts as poison, in place of its values
};

// An array on the device, as the buffer or image that a binding takes.
class DeviceArray {
 public:
  // Throws an Error that names the binding if the array does not suit it.
  DeviceArray(Device& device, const BindingInfo& binding, Array array,
              const DeviceArrayOptions& options = {});
  // A buffer that no binding describes.
  DeviceArray(Device& device, Array array, bool poisoned);

  Resource resource() const { return image_ ? image_.resource() : buffer().texels(texels_); }
  // Empty for an image.
  BufferRange buffer() const;
  const Array& initial() const { return array_; }
  bool is_poisoned() const { return poisoned_; }
  // Gives it its initial contents again.
  void upload(Device& device) const;
  void upload_zeros(Device& device) const;
  // What it holds now, in the type and shape that it was given.
  Array download(Device& device) const;

  // Each storage buffer is followed by a guard: bytes of a known value, outside the range that is
  // bound. This range includes the guard, so that bounds checks let a stray write reach it.
  Resource resource_with_guard(const Device& device) const;
  // Completes "<the binding> was written ..." if the guard has changed since the upload. Otherwise
  // "".
  std::string overrun(Device& device) const;

 private:
  void allocate(Device& device, bool guarded);
  void write(Device& device, const std::string& bytes) const;
  BufferRange guard() const;
  void check_block(bool raw) const;
  Format format_for(uint64_t channels) const;
  ImageOptions image_options(Format format) const;
  [[noreturn]] void refuse(std::string_view needs) const;

  const BindingInfo* binding_ = nullptr;
  Array array_;
  Buffer<> buffer_;
  Image image_;
  Format texels_ = Format::unknown;
  bool poisoned_ = false;
};

}  // namespace shadergen::tool
