#include "common/checks.hpp"

namespace shadergen::ops {
namespace {

[[noreturn]] void refuse(std::string_view what, const std::string& reason) {
  throw Error(std::string(what) + reason);
}

std::string extent_text(const Extent& extent) {
  return std::to_string(extent.width) + "x" + std::to_string(extent.height) + "x" +
         std::to_string(extent.depth);
}

}  // namespace

std::uint32_t checked_size(std::uint64_t size, std::string_view what) {
  if (size > INT32_MAX) refuse(what, " is larger than the limit of 2147483647");
  return static_cast<std::uint32_t>(size);
}

std::uint64_t Nchw::elements() const {
  std::uint64_t product = 1;
  for (const std::uint32_t size : {w, h, c, n}) product = checked_size(product * size, "a tensor");
  return product;
}

Nchw slide(const Nchw& input, const Window& window, std::string_view what) {
  const auto along = [&](std::uint32_t size, std::uint32_t Hw::* axis) {
    if (window.size.*axis == 0 || window.stride.*axis == 0 || window.dilation.*axis == 0) {
      refuse(what, ": the window's size, stride and dilation must be at least 1");
    }
    const std::uint64_t padded = size + std::uint64_t{2} * window.padding.*axis;
    const std::uint64_t span = std::uint64_t{window.size.*axis - 1} * window.dilation.*axis + 1;
    // Kernels work out places a tile past the edge, which must not wrap round into the plane.
    constexpr std::uint32_t kMostStride = 1 << 16;
    checked_size(padded, std::string(what) + ": the padded input");
    if (window.stride.*axis > kMostStride) refuse(what, ": the stride is over the limit of 65536");
    if (size == 0) refuse(what, ": the input's height and width must be at least 1");
    if (span > padded) {
      refuse(what, ": the window spans " + std::to_string(span) + ", and the padded input only " +
                       std::to_string(padded));
    }
    return static_cast<std::uint32_t>((padded - span) / window.stride.*axis + 1);
  };
  return {input.n, input.c, along(input.h, &Hw::h), along(input.w, &Hw::w)};
}

void check_buffer(const BufferRange& buffer, Scalar type, std::uint64_t elements,
                  std::string_view what) {
  if (!buffer) refuse(what, " is missing");
  if (buffer.scalar() == Scalar::none) refuse(what, " has no type: give it one with `as<float>()`");
  if (buffer.scalar() != type) {
    refuse(what, " holds " + std::string(facts(buffer.scalar()).name) + ", not " +
                     std::string(facts(type).name));
  }
  if (buffer.size_bytes() != elements * facts(type).bytes) {
    refuse(what, " has " + std::to_string(buffer.size_bytes() / facts(type).bytes) +
                     " elements, and its shape " + std::to_string(elements));
  }
}

Scalar check_image(const ImageView& image, ImageShape shape, const Extent& extent,
                   std::string_view what) {
  if (!image) refuse(what, " is missing");
  if (image.options().shape != shape ||
      (image.format() != Format::rgba32f && image.format() != Format::rgba16f)) {
    refuse(what, " must be a " + std::string(name_of(shape)) + " image of rgba32f or rgba16f");
  }
  if (image.extent() != extent) {
    refuse(what,
           " is " + extent_text(image.extent()) + " texels, and its shape " + extent_text(extent));
  }
  return facts(image.format()).stored;
}

std::uint64_t aligned_address(const BufferRange& buffer, std::string_view what) {
  const std::uint64_t address = buffer.address();
  if (address % 16 != 0) {
    refuse(what, " starts at byte " + std::to_string(buffer.offset_bytes()) +
                     ", and a chained or tensor-core kernel needs a multiple of 16");
  }
  return address;
}

void check_apart(const BufferRange& x, const BufferRange& y, std::string_view what,
                 std::string_view input) {
  if (x.handle() == y.handle() && x.offset_bytes() < y.offset_bytes() + y.size_bytes() &&
      y.offset_bytes() < x.offset_bytes() + x.size_bytes()) {
    refuse(what, ": the output overlaps the " + std::string(input));
  }
}

}  // namespace shadergen::ops
