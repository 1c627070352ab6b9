#pragma once

#include <shadergen/device.hpp>

#include "execute/array.hpp"

namespace shadergen::tool {

// Those of an image's array, slowest first and without the channels: "HW" for a 2D image.
std::string_view image_axes(ImageShape shape);

// How an array is taken, beyond what its binding declares.
struct OperandOptions {
  bool raw = false;                 // as a block's bytes, whatever its type
  Format format = Format::unknown;  // of an image; otherwise its type and channels choose one
  bool poisoned = false;            // it starts as poison, in place of its values
};

// An array on the device, as the buffer or image that a binding takes.
class Operand {
 public:
  // Throws an Error that names the binding if the array does not suit it.
  Operand(Device& device, const BindingInfo& binding, Array array,
          const OperandOptions& options = {});
  // A buffer that no binding describes.
  Operand(Device& device, Array array, bool poisoned);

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

  // A guard lies behind each storage buffer, outside the range that is bound. This has it inside,
  // as far as the device allows, so that the device's bounds checks let a stray write through.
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
