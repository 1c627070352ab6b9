#include "execute/arrays/region.hpp"

#include <fmt/ranges.h>

#include <numeric>
#include <vector>

namespace shadergen::tool {
namespace {

// The coordinates along one axis that hold any of the elements.
struct Coordinates {
  uint64_t first = 0;
  uint64_t last = 0;
  uint64_t count = 0;
  uint64_t step = 0;  // divides every distance between them
};

Coordinates coordinates_of(std::span<const uint64_t> elements, uint64_t stride, uint64_t length) {
  std::vector<bool> held(length);
  for (const uint64_t element : elements) held[element / stride % length] = true;
  Coordinates found;
  for (uint64_t i = 0; i < length; ++i) {
    if (!held[i]) continue;
    if (found.count++ == 0) found.first = i;
    found.last = i;
    found.step = std::gcd(found.step, i - found.first);
  }
  return found;
}

// Such as "the last column" or "rows 2 to 5". Empty if they are all over the axis.
std::string pattern_text(const Coordinates& at, uint64_t length, std::string_view noun) {
  if (at.count == length) return "";
  const uint64_t span = at.last - at.first + 1;
  if (at.count == span && (at.first == 0 || at.last + 1 == length)) {
    const std::string_view end = at.first == 0 ? "first" : "last";
    return span == 1 ? fmt::format("the {} {}", end, noun)
                     : fmt::format("the {} {} {}s", end, span, noun);
  }
  if (span == 1) return fmt::format("{} {}", noun, at.first);
  if (at.count > 2 && at.step > 1 && (at.count - 1) * at.step + 1 == span)
    return fmt::format("{}s {} to {} in steps of {}", noun, at.first, at.last, at.step);
  if (at.count != span && 2 * span > length) return "";
  return fmt::format("{}s {} to {}", noun, at.first, at.last);
}

}  // namespace

std::string region_text(std::span<const uint64_t> shape, std::span<const uint64_t> elements) {
  std::vector<std::string> patterns;
  uint64_t stride = 1;
  for (size_t axis = shape.size(); axis-- > 0; stride *= shape[axis]) {
    const size_t from_end = shape.size() - axis;
    const std::string_view noun = shape.size() == 1 ? "element"
                                  : from_end == 1   ? "column"
                                  : from_end == 2   ? "row"
                                                    : "slice";
    // One element's index says the rest.
    if (elements.size() == 1 && from_end > 1) break;
    std::string pattern =
        pattern_text(coordinates_of(elements, stride, shape[axis]), shape[axis], noun);
    if (pattern.empty()) continue;
    patterns.push_back(from_end > 2 ? fmt::format("{} of axis {}", pattern, axis) : pattern);
  }
  return patterns.empty() ? "" : fmt::format(", all in {}", fmt::join(patterns, " and in "));
}

}  // namespace shadergen::tool
