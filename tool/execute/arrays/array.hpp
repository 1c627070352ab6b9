#pragma once

#include <cstdint>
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

// Fills it with values that are uniform from `low` to `high`, and the same for the same seed. It
// needs a scalar.
void fill_random(Array& array, double low, double high, uint64_t seed);

}  // namespace shadergen::tool
