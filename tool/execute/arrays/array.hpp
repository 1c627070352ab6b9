#pragma once

#include <cstdint>
#include <optional>
#include <shadergen/types.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace shadergen::tool {

// A tensor on the host, as NumPy would hold it: always little-endian and in C order.
struct Array {
  Scalar scalar = Scalar::none;  // `none` for records and 8-bit floats; NumPy's bool is u8
  std::string descr;             // the dtype, as a Python literal
  std::vector<uint64_t> shape;
  std::string bytes;
  bool was_reordered = false;  // the file had it in Fortran order, or big-endian

  uint64_t count() const;
  // These two need a scalar. An integer is rounded down, to the nearest that its type holds.
  double at(uint64_t index) const;
  void set(uint64_t index, double value);
  // "f32[2, 3]".
  std::string type_text() const;
  // "[1, 2]": the index of an element along each axis.
  std::string index_text(uint64_t index) const;
};

// The number type with a name such as "f32", or `none`.
Scalar scalar_named(std::string_view name);

// Throws an Error with no location, whose text completes "<the array> ...".
Array zeros(Scalar scalar, std::vector<uint64_t> shape, uint64_t most_bytes = UINT32_MAX);

// The same values as another type. Both need a scalar.
Array converted(const Array& array, Scalar scalar);

// Fills it with values that are uniform over the range, and the same for the same seed. The default
// is from -1 to 1, and for integers from 0 to 1. It throws as `zeros` does if it has no scalar.
void fill_random(Array& array, std::optional<std::pair<double, double>> range, uint64_t seed);

}  // namespace shadergen::tool
