#include "execute/dispatch/device_array.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"
#include "execute/arrays/poison.hpp"

namespace shadergen::tool {
namespace {

constexpr uint64_t kGuardBytes = 64 << 10;
// As a float this is tiny and not NaN, so adding to it changes it.
constexpr char kGuardByte = '\xa5';

}  // namespace

DeviceArray::DeviceArray(Device& device, SharedArray array, bool zeroed, bool is_read_only)
    : array_(std::move(array)), guard_byte_(is_read_only ? kPoisonByte : kGuardByte) {
  const std::string& bytes = array_->initial.bytes;
  try {
    zeroed ? upload(device, std::string(bytes.size(), '\0')) : upload(device, bytes);
  } catch (const Unsupported& error) {
    throw Unsupported(fmt::format("binding '{}': {}", array_->name, error.what()));
  } catch (const DeviceLost&) {
    throw;
  } catch (const shadergen::Error& error) {
    fail(Location{}, "binding '{}': {}", array_->name, error.what());
  }
}

void DeviceArray::upload(Device& device, const std::string& bytes) {
  if (array_->image) {
    image_ = device.image(*array_->image);
    device.upload(bytes, image_);
    return;
  }
  const uint64_t size = bytes.size();
  const bool fits = size + kGuardBytes <= device.info().max_allocation_bytes;
  buffer_ = device.buffer(array_->is_storage_buffer && fits ? size + kGuardBytes : size);
  device.upload(bytes, buffer());
  if (buffer_.size() > size) device.upload(std::string(kGuardBytes, guard_byte_), guard());
}

BufferRange DeviceArray::buffer() const {
  return image_ ? BufferRange() : buffer_.slice(0, array_->initial.bytes.size());
}

BufferRange DeviceArray::guard() const {
  if (image_) return {};
  const uint64_t size = array_->initial.bytes.size();
  return buffer_.slice(size, buffer_.size() - size);
}

Resource DeviceArray::resource(Sampler sampler) const {
  return image_ ? image_.with(sampler).resource() : buffer().texels(array_->texels);
}

Resource DeviceArray::resource_with_guard(const Device& device) const {
  const uint64_t most = device.info().limits().maxStorageBufferRange;
  if (guard().size_bytes() == 0 || buffer().size_bytes() > most) return resource();
  return buffer_.slice(0, std::min(buffer_.size(), most));
}

std::string DeviceArray::overrun(Device& device) const {
  std::string bytes(guard().size_bytes(), guard_byte_);
  if (!bytes.empty()) device.read(guard(), std::as_writable_bytes(std::span(bytes)));
  if (bytes == std::string(bytes.size(), guard_byte_)) return "";
  const Array& array = array_->initial;
  const bool typed = array.scalar != Scalar::none;
  const uint64_t width = typed ? facts(array.scalar).bytes : 1;
  return fmt::format("past its {1} {0}s, first at {0} {2}", typed ? "element" : "byte",
                     array.bytes.size() / width,
                     (array.bytes.size() + bytes.find_first_not_of(guard_byte_)) / width);
}

Array DeviceArray::download(Device& device) const {
  Array now = array_->initial;
  const std::span<std::byte> bytes = std::as_writable_bytes(std::span(now.bytes));
  image_ ? device.read(image_, bytes) : device.read(buffer(), bytes);
  return now;
}

}  // namespace shadergen::tool
