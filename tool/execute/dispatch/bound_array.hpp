#pragma once

#include <memory>
#include <optional>
#include <shadergen/resources.hpp>

#include "execute/arrays/array.hpp"

namespace shadergen::tool {

// The axes of an image's array, slowest first and without the channels: "HW" for a 2D image.
std::string_view image_axes(ImageShape shape);

// The format of such texels that the binding can take, or `unknown`.
Format format_of(Scalar stored, uint64_t channels, const BindingInfo& binding);

// How an array is taken, beyond what its binding declares.
struct BindOptions {
  bool raw = false;                 // as a block's bytes, whatever its type
  Format format = Format::unknown;  // of texels; otherwise its type and channels choose one
  bool poisoned = false;            // it starts as poison, in place of its values
  bool is_scratch = false;          // nothing looks at what a kernel leaves in it
};

// An array on the host, and the kind of buffer or image that it is to become.
struct BoundArray {
  std::string name;
  Array initial;
  std::optional<ImageOptions> image;
  Format texels = Format::unknown;  // of a texel buffer
  bool is_storage_buffer = false;
  bool poisoned = false;
  bool is_scratch = false;
};

// Several dispatches may use one array.
using SharedArray = std::shared_ptr<const BoundArray>;

// Throws an Error that names the binding if the array does not suit it.
SharedArray bound_array(const BindingInfo& binding, Array array, const BindOptions& options = {});
// A buffer that a kernel reaches by its address.
SharedArray addressed_array(std::string name, Array array, const BindOptions& options);

}  // namespace shadergen::tool
