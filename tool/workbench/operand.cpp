#include "workbench/operand.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"

namespace shadergen::tool {
namespace {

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

Operand::Operand(Device& device, Array array)
    : array_(std::move(array)), buffer_(device.buffer(array_.bytes.size())) {
  upload(device);
}

Operand::Operand(Device& device, const BindingInfo& binding, Array array,
                 const OperandOptions& options)
    : binding_(&binding), array_(std::move(array)) {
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
      buffer_ = device.buffer(array_.bytes.size());
    }
    upload(device);
  } catch (const shadergen::Error& error) {
    fail(Location{}, "binding '{}': {}", binding.name.view(), error.what());
  }
}

void Operand::refuse(std::string_view needs) const {
  fail(Location{}, "binding '{}' {}, and was given {}", binding_->name.view(), needs,
       array_.type_text());
}

void Operand::check_block(bool raw) const {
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
  if (records && binding.min_bytes == 0 && size != array_.count() * binding.stride) {
    refuse(fmt::format("has {}-byte elements, padding included", binding.stride));
  }
  if (binding.stride != 0 && size > binding.min_bytes &&
      (size - binding.min_bytes) % binding.stride != 0) {
    refuse(fmt::format("needs a whole number of {}-byte elements", binding.stride));
  }
}

Format Operand::format_for(uint64_t channels) const {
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

ImageOptions Operand::image_options(Format format) const {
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

void Operand::upload(Device& device) const {
  image_ ? device.upload(array_.bytes, image_) : device.upload(array_.bytes, buffer_);
}

Array Operand::download(Device& device) const {
  Array now = array_;
  const std::span<std::byte> bytes = std::as_writable_bytes(std::span(now.bytes));
  image_ ? device.read(image_, bytes) : device.read(buffer_, bytes);
  return now;
}

}  // namespace shadergen::tool
