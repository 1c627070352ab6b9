// Buffers, images and samplers. A Device makes them. An owner may be destroyed at any time: the
// recordings that use it keep the memory alive. A view must not outlive its owner.
#pragma once

#include <vulkan/vulkan_core.h>

#include <memory>
#include <utility>

#include "arguments.hpp"

namespace shadergen {

namespace detail {
struct BufferState;
struct ImageState;
}  // namespace detail

enum class Memory {
  device,  // fastest for kernels; reached through upload and download
  host,    // mapped, so that the host reads and writes it in place
};

template <typename T>
class BufferView;

// A view of some bytes of a buffer. It remembers the scalar type that they were given, and a
// dispatch refuses to bind them as another.
class BufferRange {
 public:
  using Element = std::byte;

  BufferRange() = default;

  explicit operator bool() const { return resource_.object != nullptr; }
  std::uint64_t offset_bytes() const { return resource_.offset; }
  std::uint64_t size_bytes() const { return resource_.size; }
  Scalar scalar() const { return resource_.scalar; }
  VkBuffer handle() const;
  // Needs the bufferDeviceAddress feature. See Commands::keep.
  VkDeviceAddress address() const;

  // The same bytes as another type; as std::byte they fit any binding.
  template <typename U>
  BufferView<U> as() const {
    return BufferView<U>(*this, kScalarOf<U>);
  }
  // For a texel buffer whose declaration names no format.
  BufferRange texels(Format format) const {
    BufferRange result = *this;
    result.resource_.format = format;
    return result;
  }

  const Resource& resource() const { return resource_; }
  operator Resource() const { return resource_; }

 protected:
  BufferRange(const BufferRange& other, Scalar scalar) : resource_(other.resource_) {
    resource_.scalar = scalar;
  }
  BufferRange(const detail::BufferState* state, std::uint64_t size)
      : resource_{.object = state, .size = size, .kind = Resource::Kind::buffer} {}
  BufferRange part(std::uint64_t first, std::uint64_t count, std::size_t element_bytes) const;
  void* mapping() const;

 private:
  friend class Device;
  Resource resource_;
};

template <typename T>
class BufferView : public BufferRange {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  using Element = T;

  BufferView() = default;

  std::uint64_t size() const { return size_bytes() / sizeof(T); }
  bool empty() const { return size_bytes() == 0; }
  // Both count elements. To be bound, a slice must start at a multiple of the device's
  // minStorageBufferOffsetAlignment.
  BufferView slice(std::uint64_t first, std::uint64_t count) const {
    return BufferView(part(first, count, sizeof(T)), scalar());
  }
  // Of a buffer in Memory::host. Wait for the submissions that use it first.
  std::span<T> mapped() const {
    return {static_cast<T*>(mapping()), static_cast<std::size_t>(size())};
  }

 protected:
  friend class BufferRange;
  BufferView(const BufferRange& range, Scalar scalar) : BufferRange(range, scalar) {}
};

template <typename T = std::byte>
class Buffer : public BufferView<T> {
 public:
  Buffer() = default;
  Buffer(Buffer&& other) noexcept { *this = std::move(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    BufferView<T>::operator=(std::exchange<BufferView<T>>(other, {}));
    state_ = std::exchange(other.state_, nullptr);
    return *this;
  }

 private:
  friend class Device;
  Buffer(const BufferRange& range, std::shared_ptr<detail::BufferState> state)
      : BufferView<T>(range, kScalarOf<T>), state_(std::move(state)) {}

  std::shared_ptr<detail::BufferState> state_;
};

struct SamplerOptions {
  VkFilter filter = VK_FILTER_NEAREST;
  VkSamplerAddressMode address_mode = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;

  friend bool operator==(const SamplerOptions&, const SamplerOptions&) = default;
};

// A handle. Those from Device::sampler last as long as the device.
struct Sampler {
  VkSampler handle = VK_NULL_HANDLE;

  operator Resource() const {
    return {.offset = std::bit_cast<std::uint64_t>(handle), .kind = Resource::Kind::sampler};
  }
};

struct Extent {
  std::uint32_t width = 1;
  std::uint32_t height = 1;
  std::uint32_t depth = 1;  // or the number of layers

  std::uint64_t texels() const { return std::uint64_t{width} * height * depth; }
  friend bool operator==(const Extent&, const Extent&) = default;
};

struct ImageOptions {
  Format format = Format::rgba32f;
  ImageShape shape = ImageShape::d2;
  Extent extent;
};

class ImageView {
 public:
  static constexpr bool kIsImage = true;

  ImageView() = default;

  explicit operator bool() const { return resource_.object != nullptr; }
  const ImageOptions& options() const;
  Format format() const { return options().format; }
  Extent extent() const { return options().extent; }
  // Of its texels packed tightly, x first.
  std::uint64_t size_bytes() const { return extent().texels() * facts(format()).texel_bytes(); }
  VkImage handle() const;
  VkImageView view_handle() const;

  // For a combined image sampler, which otherwise gets the default SamplerOptions.
  ImageView with(Sampler sampler) const {
    ImageView result = *this;
    result.resource_.offset = Resource(sampler).offset;
    return result;
  }

  const Resource& resource() const { return resource_; }
  operator Resource() const { return resource_; }

 protected:
  explicit ImageView(const detail::ImageState* state)
      : resource_{.object = state, .kind = Resource::Kind::image} {}

 private:
  Resource resource_;
};

class Image : public ImageView {
 public:
  Image() = default;
  Image(Image&& other) noexcept { *this = std::move(other); }
  Image& operator=(Image&& other) noexcept {
    ImageView::operator=(std::exchange<ImageView>(other, {}));
    state_ = std::exchange(other.state_, nullptr);
    return *this;
  }

 private:
  friend class Device;
  explicit Image(std::shared_ptr<detail::ImageState> state)
      : ImageView(state.get()), state_(std::move(state)) {}

  std::shared_ptr<detail::ImageState> state_;
};

}  // namespace shadergen
