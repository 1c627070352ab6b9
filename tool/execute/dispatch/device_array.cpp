#include "execute/dispatch/device_array.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"
#include "execute/arrays/poison.hpp"

namespace shadergen::tool {
namespace {

constexpr uint64_t kGuardBytes = 64 << 10;
// As a float this is tiny and not NaN, so adding to it changes it.
constexpr char kGuardByte = '\xa5';

// The vector that a buffer's array sized at run time consists of, or null.
const FieldInfo* unsized_vector(const FieldInfo& block) {
  const FieldInfo* field = &block;
  while (field->shape == Shape::structure && field->parts.size() == 1) field = field->parts.data();
  const bool vectors = field->shape == Shape::array && field->parts[0].shape == Shape::vector;
  return vectors && field->count == 0 ? field->parts.data() : nullptr;
}

}  // namespace

std::string_view image_axes(ImageShape shape) {
  constexpr std::string_view kAxes[] = {"W", "HW", "DHW", "DHW", "DW", "DHW", "DHW", "HW"};
  return kAxes[static_cast<int>(shape)];
}

DeviceArray::DeviceArray(Device& device, Array array, bool poisoned)
    : array_(std::move(array)), poisoned_(poisoned) {
  if (poisoned_) poison(array_, nullptr);
  allocate(device, true);
  upload(device);
}

DeviceArray::DeviceArray(Device& device, const BindingInfo& binding, Array array,
                         const DeviceArrayOptions& options)
    : binding_(&binding), array_(std::move(array)), poisoned_(options.poisoned) {
  if (poisoned_) poison(array_, binding.block.empty() ? nullptr : binding.block.data());
  if (!binding.block.empty()) {
    check_block(options.raw);
  } else if (!is_image(binding.kind)) {
    const uint64_t flat = std::max<uint64_t>(facts(binding.format).channels, 1);
    texels_ = format_for(array_.shape.size() > 1 ? array_.shape.back() : flat);
  }
  try {
    if (is_image(binding.kind)) {
      image_ = device.image(image_options(options.format));
    } else {
      allocate(device, binding.kind == BindingKind::storage_buffer);
    }
    upload(device);
  } catch (const shadergen::Error& error) {
    fail(Location{}, "binding '{}': {}", binding.name.view(), error.what());
  }
}

void DeviceArray::refuse(std::string_view needs) const {
  fail(Location{}, "binding '{}' {}, and was given {}", binding_->name.view(), needs,
       array_.type_text());
}

void DeviceArray::check_block(bool raw) const {
  const BindingInfo& binding = *binding_;
  const bool typed = !raw && array_.scalar != Scalar::none && binding.scalar != Scalar::none;
  if (typed && array_.scalar != binding.scalar) {
    refuse(fmt::format("holds {} (use astype, or raw:FILE for packed data)",
                       facts(binding.scalar).name));
  }
  const uint64_t size = array_.bytes.size();
  const FieldInfo* vector = unsized_vector(binding.block[0]);
  if (typed && vector != nullptr && vector->size != binding.stride && array_.shape.size() > 1 &&
      array_.shape.back() == vector->count) {
    refuse(fmt::format("pads each vector to {} numbers", binding.stride / vector->stride));
  }
  const bool records = !raw && array_.descr.starts_with('[');
  const uint64_t head = binding.block[0].size;
  if (records && head == 0 && size != array_.count() * binding.stride) {
    refuse(fmt::format("has {}-byte elements, padding included", binding.stride));
  }
  if (binding.stride != 0 && size > head && (size - head) % binding.stride != 0) {
    refuse(fmt::format("needs a whole number of {}-byte elements", binding.stride));
  }
}

Format DeviceArray::format_for(uint64_t channels) const {
  const BindingInfo& binding = *binding_;
  const auto holds = [&](const FormatFacts& format) {
    return format.stored == array_.scalar && format.channels == channels;
  };
  if (binding.format != Format::unknown) {
    const FormatFacts& declared = facts(binding.format);
    if (holds(declared)) return binding.format;
    refuse(fmt::format("is {}, so it needs {} with {} channels last", declared.name,
                       facts(declared.stored).name, declared.channels));
  }
  for (const FormatFacts& format : kFormats) {
    const bool packed = format.name.find("10") != std::string_view::npos;
    if (!packed && holds(format) && format.kind == facts(binding.scalar).kind) {
      return static_cast<Format>(&format - kFormats);
    }
  }
  refuse(fmt::format("needs texels that yield {}, with 1, 2 or 4 channels last",
                     facts(binding.scalar).name));
}

ImageOptions DeviceArray::image_options(Format format) const {
  const std::string_view axes = image_axes(binding_->image_shape);
  const std::vector<uint64_t>& shape = array_.shape;
  if (shape.size() != axes.size() && shape.size() != axes.size() + 1) {
    refuse(fmt::format("is a {} image, so it needs the axes {}C", name_of(binding_->image_shape),
                       axes));
  }
  const auto length = [&](char axis) {
    const size_t at = axes.find(axis);
    return at == std::string_view::npos
               ? 1
               : static_cast<uint32_t>(std::min<uint64_t>(shape[at], UINT32_MAX));
  };
  if (format == Format::unknown) format = format_for(shape.size() > axes.size() ? shape.back() : 1);
  return {format, binding_->image_shape, {length('W'), length('H'), length('D')}};
}

void DeviceArray::allocate(Device& device, bool guarded) {
  const uint64_t size = array_.bytes.size();
  const bool fits = size + kGuardBytes <= device.info().max_allocation_bytes;
  buffer_ = device.buffer(guarded && fits ? size + kGuardBytes : size);
}

BufferRange DeviceArray::buffer() const {
  return image_ ? BufferRange() : buffer_.slice(0, array_.bytes.size());
}

BufferRange DeviceArray::guard() const {
  if (image_) return {};
  return buffer_.slice(array_.bytes.size(), buffer_.size() - array_.bytes.size());
}

Resource DeviceArray::resource_with_guard(const Device& device) const {
  if (guard().size_bytes() == 0) return resource();
  const uint64_t most = device.info().limits().maxStorageBufferRange;
  return buffer_.slice(0, std::min(buffer_.size(), most));
}

std::string DeviceArray::overrun(Device& device) const {
  std::string bytes(guard().size_bytes(), kGuardByte);
  if (!bytes.empty()) device.read(guard(), std::as_writable_bytes(std::span(bytes)));
  const size_t changed = bytes.find_first_not_of(kGuardByte);
  if (changed == std::string::npos) return "";
  const bool typed = array_.scalar != Scalar::none;
  const uint64_t width = typed ? facts(array_.scalar).bytes : 1;
  return fmt::format("past its {1} {0}s, first at {0} {2}", typed ? "element" : "byte",
                     array_.bytes.size() / width, (array_.bytes.size() + changed) / width);
}

void DeviceArray::write(Device& device, const std::string& bytes) const {
  image_ ? device.upload(bytes, image_) : device.upload(bytes, buffer());
  if (const uint64_t size = guard().size_bytes(); size != 0) {
    device.upload(std::string(size, kGuardByte), guard());
  }
}

void DeviceArray::upload(Device& device) const { write(device, array_.bytes); }

void DeviceArray::upload_zeros(Device& device) const {
  write(device, std::string(array_.bytes.size(), '\0'));
}

Array DeviceArray::download(Device& device) const {
  Array now = array_;
  const std::span<std::byte> bytes = std::as_writable_bytes(std::span(now.bytes));
  image_ ? device.read(image_, bytes) : device.read(buffer(), bytes);
  return now;
}

}  // namespace shadergen::tool
