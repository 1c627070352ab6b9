// The program's memory, buffers, images and samplers.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "sanitize/layer/api.hpp"
#include "sanitize/sanitize.hpp"

namespace shadergen::tool::layer {

// Bytes in a space, which is an allocation, a sparse buffer, or the packed texels of an image.
struct Range {
  uint64_t space = 0;
  uint64_t offset = 0;
  uint64_t size = 0;

  uint64_t end() const { return offset + size; }
  bool contains(const Range& other) const {
    return space == other.space && offset <= other.offset && other.end() <= end();
  }
  friend auto operator<=>(const Range&, const Range&) = default;
};

// The layer also copies resources that a dispatch only might use, and that the program is free to
// destroy. So the driver's object lives until the program and the layer have both let go of it.
struct Resource {
  Resource() = default;
  Resource(const Resource&) = delete;
  Resource& operator=(const Resource&) = delete;
  ~Resource() {
    if (destroy) destroy();
  }
  bool is_destroyed() const { return destroy != nullptr; }

  std::function<void()> destroy;  // set once the program has destroyed it
};

struct Allocation : Resource {
  uint64_t space = 0;
  bool is_host_pointer = false;  // whose pages the layer cannot keep alive
};

struct BoundResource : Resource {
  bool is_usable() const;

  Range range;
  std::weak_ptr<Allocation> memory;
  bool is_sparse = false;
  bool can_be_copied = false;
};

struct Buffer : BoundResource {
  bool holds(VkDeviceAddress wanted) const { return address != 0 && wanted - address < range.size; }

  VkBuffer handle = VK_NULL_HANDLE;
  std::string name;  // that the program gave it
  uint64_t usage = 0;
  uint64_t made_at = 0;         // by Device::next_space
  VkDeviceAddress address = 0;  // once the program has asked for it
};

struct Image : BoundResource {
  VkImage handle = VK_NULL_HANDLE;
  VkImageCreateInfo info{};  // without its pointers
};

struct BufferView {
  std::weak_ptr<Buffer> buffer;
  VkFormat format = VK_FORMAT_UNDEFINED;
  VkDeviceSize offset = 0;
  VkDeviceSize size = 0;
};

// One layer of one mip level.
struct Subresource {
  Range range;
  uint32_t level = 0;
  uint32_t layer = 0;
  VkExtent3D extent{};
};

struct ImageView {
  std::weak_ptr<Image> image;
  std::string unsupported;  // why the layer cannot follow it; the rest is then unset
  sanitize::Image texels;
  Range range;
  std::vector<Subresource> subresources;
};

struct Sampler {
  sanitize::Sampler state;
  std::string unsupported;
  bool changes_level = false;  // by a bias or a least level
  float max_level = 0;
};

// Format::unknown if the interpreter lacks it.
Format format_of(VkFormat format);
// The reason to skip a dispatch that uses such a format.
std::string unknown_format(VkFormat format);

}  // namespace shadergen::tool::layer
