#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace shadergen::tool {

// Where some elements of an array lie, such as ", all in the last column", or "" if they follow no
// pattern. `elements` are indices in C order.
std::string region_text(std::span<const uint64_t> shape, std::span<const uint64_t> elements);

}  // namespace shadergen::tool
