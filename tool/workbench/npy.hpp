#pragma once

#include <cstdint>
#include <shadergen/types.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace shadergen::tool {

// A NumPy array, always little-endian and in C order.
struct Array {
  Scalar scalar = Scalar::none;  // `none` for records; NumPy's bool is u8
  std::string descr;             // the dtype, as a Python literal
  std::vector<uint64_t> shape;
  std::string bytes;
  bool was_reordered = false;  // the file had it in Fortran order, or big-endian

  uint64_t count() const;
  double at(uint64_t index) const;
  // "f32[2, 3]".
  std::string type_text() const;
};

// Both throw an Error with no location, whose text completes "<the array> ...".
Array parse_npy(std::string_view file);
Array zeros(Scalar scalar, std::vector<uint64_t> shape, uint64_t most_bytes = UINT32_MAX);

std::string to_npy(const Array& array);

}  // namespace shadergen::tool
