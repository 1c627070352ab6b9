#pragma once

#include <shadergen/runtime.hpp>

#include "workbench/npy.hpp"

namespace shadergen::tool {

// Reads FILE.npy. Errors name the binding.
Array read_array(const BindingInfo& binding, const std::string& path);

// The file that a source of an Operand reads, or "".
std::string file_behind(const std::string& source);

// What `run` puts at a binding: an array on the device, or a sampler.
class Operand {
 public:
  // `source` is FILE.npy, raw:FILE.npy, zeros:TYPE:SHAPE, or sampler:nearest or sampler:linear.
  Operand(Device& device, const BindingInfo& binding, const std::string& source);
  // Zeros that could hold `expected`.
  Operand(Device& device, const BindingInfo& binding, const Array& expected);

  const Resource& resource() const { return resource_; }
  bool was_reordered() const { return array_.was_reordered; }
  // What it holds now, in the type and shape that it was given.
  const Array& download(Device& device);

 private:
  void upload(Device& device, bool raw);
  void check_block(bool raw) const;
  Format format_for(uint64_t channels) const;
  ImageOptions image_options() const;
  [[noreturn]] void refuse(std::string_view needs) const;

  const BindingInfo* binding_;
  Array array_;
  Buffer<> buffer_;
  Image image_;
  Resource resource_;
};

}  // namespace shadergen::tool
