// Finds what a kernel's descriptors point at.
#pragma once

#include "sanitize/layer/descriptors.hpp"
#include "sanitize/layer/kernels.hpp"

namespace shadergen::tool::layer {

// A descriptor for the interpreter, but for its memory.
struct Bound {
  sanitize::Descriptor descriptor;
  Range range;                          // empty for a sampler or a null descriptor
  std::vector<std::byte> inline_block;  // in place of a range
};

// Where the bytes of a range can be copied from: a buffer, or else one subresource of an image.
struct CopySource {
  Range range;
  bool is_read = true;       // if not, room for it is enough
  bool is_optional = false;  // the program need not keep it alive for this dispatch
  std::shared_ptr<Buffer> buffer;
  std::shared_ptr<Image> image;
  Subresource subresource;
  VkImageLayout layout = VK_IMAGE_LAYOUT_GENERAL;
};

struct Bindings {
  std::vector<Bound> bound;
  std::vector<CopySource> sources;
  // The usage of the buffers that may yet be bound, as a binding is updated after it is bound.
  VkFlags late_usage = 0;
  bool is_late = false;
};

// Throws Skip. It leaves out a descriptor that was never written, or whose resource has gone.
Bindings find_bindings(const Kernel& kernel, const std::vector<BoundSet>& sets);

// Cut to the buffer's end.
CopySource part_of(std::shared_ptr<Buffer> buffer, uint64_t offset, uint64_t size);

}  // namespace shadergen::tool::layer
