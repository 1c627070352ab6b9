#include "execute/dispatch/bound_array.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"
#include "execute/arrays/poison.hpp"

namespace shadergen::tool {
namespace {

// The vector that a buffer's array sized at run time consists of, or null.
const FieldInfo* unsized_vector(const FieldInfo& block) {
  const FieldInfo* field = &block;
  while (field->shape == Shape::structure && field->parts.size() == 1) field = field->parts.data();
  const bool vectors = field->shape == Shape::array && field->parts[0].shape == Shape::vector;
  return vectors && field->count == 0 ? field->parts.data() : nullptr;
}

[[noreturn]] void refuse(const BindingInfo& binding, const Array& array, std::string_view needs) {
  fail(Location{}, "binding '{}' {}, and was given {}", binding.name.view(), needs,
       array.type_text());
}

void check_block(const BindingInfo& binding, const Array& array, bool raw) {
  const bool typed = !raw && array.scalar != Scalar::none && binding.scalar != Scalar::none;
  if (typed && array.scalar != binding.scalar) {
    refuse(binding, array,
           fmt::format("holds {} (use astype, or raw:FILE for packed data)",
                       facts(binding.scalar).name));
  }
  const uint64_t size = array.bytes.size();
  const FieldInfo* vector = unsized_vector(binding.block[0]);
  if (typed && vector != nullptr && vector->size != binding.stride && array.shape.size() > 1 &&
      array.shape.back() == vector->count) {
    refuse(binding, array,
           fmt::format("pads each vector to {} numbers", binding.stride / vector->stride));
  }
  const bool records = !raw && array.descr.starts_with('[');
  const uint64_t head = binding.block[0].size;
  if (records && head == 0 && size != array.count() * binding.stride) {
    refuse(binding, array, fmt::format("has {}-byte elements, padding included", binding.stride));
  }
  if (binding.stride != 0 && size > head && (size - head) % binding.stride != 0) {
    refuse(binding, array, fmt::format("needs a whole number of {}-byte elements", binding.stride));
  }
}

Format format_for(const BindingInfo& binding, const Array& array, uint64_t channels) {
  const auto holds = [&](const FormatFacts& format) {
    return format.stored == array.scalar && format.channels == channels;
  };
  if (binding.format != Format::unknown) {
    const FormatFacts& declared = facts(binding.format);
    if (holds(declared)) return binding.format;
    refuse(binding, array,
           fmt::format("is {}, so it needs {} with {} channels last", declared.name,
                       facts(declared.stored).name, declared.channels));
  }
  const Format format = format_of(array.scalar, channels, binding);
  if (format != Format::unknown) return format;
  refuse(binding, array,
         fmt::format("needs texels that yield {}, with 1, 2 or 4 channels last",
                     facts(binding.scalar).name));
}

ImageOptions image_options(const BindingInfo& binding, const Array& array, Format format) {
  const std::string_view axes = image_axes(binding.image_shape);
  const std::vector<uint64_t>& shape = array.shape;
  if (shape.size() != axes.size() && shape.size() != axes.size() + 1) {
    refuse(
        binding, array,
        fmt::format("is a {} image, so it needs the axes {}C", name_of(binding.image_shape), axes));
  }
  const auto length = [&](char axis) {
    const size_t at = axes.find(axis);
    return at == std::string_view::npos
               ? 1
               : static_cast<uint32_t>(std::min<uint64_t>(shape[at], UINT32_MAX));
  };
  if (format == Format::unknown)
    format = format_for(binding, array, shape.size() > axes.size() ? shape.back() : 1);
  return {format, binding.image_shape, {length('W'), length('H'), length('D')}};
}

std::shared_ptr<BoundArray> storage_buffer(std::string name, Array array,
                                           const BindOptions& options, const FieldInfo* block) {
  if (options.poisoned) poison(array, block);
  return std::make_shared<BoundArray>(BoundArray{.name = std::move(name),
                                                 .initial = std::move(array),
                                                 .is_storage_buffer = true,
                                                 .poisoned = options.poisoned,
                                                 .is_scratch = options.is_scratch});
}

}  // namespace

std::string_view image_axes(ImageShape shape) {
  constexpr std::string_view kAxes[] = {"W", "HW", "DHW", "DHW", "DW", "DHW", "DHW", "HW"};
  return kAxes[static_cast<int>(shape)];
}

Format format_of(Scalar stored, uint64_t channels, const BindingInfo& binding) {
  for (const FormatFacts& format : kFormats) {
    const bool packed = format.name.find("10") != std::string_view::npos;
    if (!packed && format.stored == stored && format.channels == channels &&
        format.kind == facts(binding.scalar).kind) {
      return static_cast<Format>(&format - kFormats);
    }
  }
  return Format::unknown;
}

SharedArray addressed_array(std::string name, Array array, const BindOptions& options) {
  return storage_buffer(std::move(name), std::move(array), options, nullptr);
}

SharedArray bound_array(const BindingInfo& binding, Array array, const BindOptions& options) {
  const auto bound = storage_buffer(binding.name.str(), std::move(array), options,
                                    binding.block.empty() ? nullptr : binding.block.data());
  const Array& values = bound->initial;
  bound->is_storage_buffer = binding.kind == BindingKind::storage_buffer;
  if (!binding.block.empty()) {
    check_block(binding, values, options.raw);
  } else if (is_image(binding.kind)) {
    bound->image = image_options(binding, values, options.format);
  } else if (options.format != Format::unknown) {
    bound->texels = options.format;
  } else {
    const uint64_t flat = std::max<uint64_t>(facts(binding.format).channels, 1);
    bound->texels =
        format_for(binding, values, values.shape.size() > 1 ? values.shape.back() : flat);
  }
  return bound;
}

}  // namespace shadergen::tool
