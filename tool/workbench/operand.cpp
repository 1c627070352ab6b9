#include "workbench/operand.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "workbench/numbers.hpp"

namespace shadergen::tool {
namespace {

constexpr std::string_view kRawPrefix = "raw:";

Array naming_binding(const BindingInfo& binding, const std::string& source, const auto& make) {
  try {
    return make();
  } catch (const Error& error) {
    fail(Location{}, "binding '{}': {} {}", binding.name.view(), source,
         error.diagnostics()[0].text);
  }
}

Array parse_zeros(std::string_view source, uint64_t most_bytes) {
  const std::vector<std::string_view> parts = split(source, ":");
  const auto* type = std::ranges::find(kScalars, parts[1], &ScalarFacts::name);
  bool valid =
      parts.size() == 3 && type != std::end(kScalars) && type->kind != ' ' && type->kind != 'b';
  std::vector<uint64_t> shape;
  for (const std::string_view length : split(parts.back(), "x")) {
    const auto number = number_as<uint64_t>(length);
    valid = valid && number;
    shape.push_back(number.value_or(0));
  }
  if (!valid)
    fail(Location{}, "should look like zeros:f32:2x3x4, with a type such as f16, i32 or u8");
  return zeros(static_cast<Scalar>(type - kScalars), std::move(shape), most_bytes);
}

// The vector that a buffer's array sized at run time consists of, or null.
const FieldInfo* unsized_vector(const FieldInfo& block) {
  const FieldInfo* field = &block;
  while (field->shape == Shape::structure && field->parts.size() == 1) field = field->parts.data();
  const bool vectors = field->shape == Shape::array && field->parts[0].shape == Shape::vector;
  return vectors && field->count == 0 ? field->parts.data() : nullptr;
}

}  // namespace

Array read_array(const BindingInfo& binding, const std::string& path) {
  return naming_binding(binding, path, [&] {
    const std::optional<std::string> file = try_read_file(path);
    if (!file) fail(Location{}, "cannot be read");
    return parse_npy(*file);
  });
}

std::string file_behind(const std::string& source) {
  if (source.starts_with("zeros:") || source.starts_with("sampler:")) return "";
  return source.starts_with(kRawPrefix) ? source.substr(kRawPrefix.size()) : source;
}

Operand::Operand(Device& device, const BindingInfo& binding, const std::string& source)
    : binding_(&binding) {
  if (binding.kind == BindingKind::sampler || source.starts_with("sampler:")) {
    if (source != "sampler:nearest" && source != "sampler:linear") {
      fail(Location{}, "binding '{}': a sampler is sampler:nearest or sampler:linear",
           binding.name.view());
    }
    resource_ = device.sampler({source == "sampler:linear" ? VK_FILTER_LINEAR : VK_FILTER_NEAREST});
    return;
  }
  const uint64_t most_bytes = binding.block.empty() ? device.info().max_allocation_bytes
                                                    : device.info().limits().maxStorageBufferRange;
  array_ = source.starts_with("zeros:")
               ? naming_binding(binding, source, [&] { return parse_zeros(source, most_bytes); })
               : read_array(binding, file_behind(source));
  upload(device, source.starts_with(kRawPrefix));
}

Operand::Operand(Device& device, const BindingInfo& binding, const Array& expected)
    : binding_(&binding), array_(expected) {
  // A reference is often float64, whatever the kernel writes.
  Scalar scalar = expected.scalar;
  if (binding.format != Format::unknown) {
    scalar = facts(binding.format).stored;
  } else if (!binding.block.empty() || facts(scalar).bytes == 8) {
    scalar = binding.scalar;
  }
  if (scalar != Scalar::none && expected.scalar != Scalar::none) {
    array_ = zeros(scalar, expected.shape);
  } else {
    array_.bytes.assign(expected.bytes.size(), '\0');
  }
  upload(device, false);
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
  if (size < binding.min_bytes) refuse(fmt::format("needs {} bytes", binding.min_bytes));
  const FieldInfo* vector = unsized_vector(binding.block[0]);
  if (typed && vector != nullptr && vector->size != binding.stride && array_.shape.size() > 1 &&
      array_.shape.back() == vector->count) {
    refuse(fmt::format("pads each vector to {} numbers", binding.stride / vector->stride));
  }
  const bool records = !raw && array_.descr.starts_with('[');
  if (records && binding.min_bytes == 0 && size != array_.count() * binding.stride) {
    refuse(fmt::format("has {}-byte elements, padding included", binding.stride));
  }
  if (binding.stride != 0 && (size - binding.min_bytes) % binding.stride != 0) {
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

ImageOptions Operand::image_options() const {
  // By ImageShape, slowest first.
  constexpr std::string_view kAxes[] = {"W", "HW", "DHW", "DHW", "DW", "DHW", "DHW", "HW"};
  const std::string_view axes = kAxes[static_cast<int>(binding_->image_shape)];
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
  return {format_for(shape.size() > axes.size() ? shape.back() : 1),
          binding_->image_shape,
          {length('W'), length('H'), length('D')}};
}

void Operand::upload(Device& device, bool raw) {
  const BindingInfo& binding = *binding_;
  Format texels = Format::unknown;
  if (!binding.block.empty()) {
    check_block(raw);
  } else if (!is_image(binding.kind)) {
    const uint64_t flat = std::max<uint64_t>(facts(binding.format).channels, 1);
    texels = format_for(array_.shape.size() > 1 ? array_.shape.back() : flat);
  }
  try {
    if (is_image(binding.kind)) {
      image_ = device.image(image_options());
      device.upload(array_.bytes, image_);
      resource_ = image_;
    } else {
      buffer_ = device.buffer(array_.bytes.size());
      device.upload(array_.bytes, buffer_);
      resource_ = buffer_.texels(texels);
    }
  } catch (const shadergen::Error& error) {
    fail(Location{}, "binding '{}': {}", binding.name.view(), error.what());
  }
}

const Array& Operand::download(Device& device) {
  const std::span<std::byte> bytes = std::as_writable_bytes(std::span(array_.bytes));
  if (image_) {
    device.read(image_, bytes);
  } else if (buffer_) {
    device.read(buffer_, bytes);
  } else {
    fail(Location{}, "binding '{}' is a sampler, and holds no data", binding_->name.view());
  }
  return array_;
}

}  // namespace shadergen::tool
