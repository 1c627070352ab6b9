#include "workbench/compare.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace shadergen::tool {
namespace {

constexpr double kInfinite = std::numeric_limits<double>::infinity();

struct Usual {
  Scalar scalar;
  double absolute, relative;  // for one element
  double overall;             // for the relative difference of all
};

// Room for the rounding of a long sum, and none for integers.
Usual usual_for(Scalar scalar) {
  constexpr Usual kUsual[] = {{Scalar::f16, 1e-3, 1e-2, 1e-3},
                              {Scalar::bf16, 1e-2, 5e-2, 1e-2},
                              {Scalar::f32, 1e-5, 1e-4, 1e-5},
                              {Scalar::f64, 1e-12, 1e-10, 1e-12}};
  const Usual* found = std::ranges::find(kUsual, scalar, &Usual::scalar);
  return found != std::end(kUsual) ? *found : Usual{scalar};
}

std::string place_of(uint64_t index, const std::vector<uint64_t>& shape) {
  std::vector<uint64_t> place(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; index /= shape[axis])
    place[axis] = index % shape[axis];
  return fmt::format("[{}]", fmt::join(place, ", "));
}

double error_at(const Array& actual, const Array& expected, uint64_t index) {
  const double got = actual.at(index);
  const double wanted = expected.at(index);
  if (got == wanted) {
    // A double cannot tell all 64-bit integers apart.
    const bool wide = facts(actual.scalar).kind != 'f' && facts(actual.scalar).bytes == 8 &&
                      actual.scalar == expected.scalar;
    return wide && actual.bytes.compare(index * 8, 8, expected.bytes, index * 8, 8) != 0 ? 1 : 0;
  }
  if (std::isnan(got) && std::isnan(wanted)) return 0;
  return std::isfinite(got) && std::isfinite(wanted) ? std::abs(got - wanted) : kInfinite;
}

Comparison compare_bytes(const Array& actual, const Array& expected) {
  if (actual.bytes == expected.bytes) return {true, "matches byte for byte"};
  const auto differs = std::ranges::mismatch(actual.bytes, expected.bytes).in1;
  return {false, fmt::format("differs from byte {} on", differs - actual.bytes.begin())};
}

}  // namespace

Comparison compare(const Array& actual, const Array& expected, const Tolerance& tolerance) {
  if (actual.scalar == Scalar::none || expected.scalar == Scalar::none)
    return compare_bytes(actual, expected);
  const uint64_t count = actual.count();
  if (count != expected.count()) {
    return {false,
            fmt::format("is {}, and {} was expected", actual.type_text(), expected.type_text())};
  }
  const Usual usual = usual_for(actual.scalar);
  const double absolute = tolerance.absolute.value_or(usual.absolute);
  const double relative = tolerance.relative.value_or(usual.relative);
  uint64_t failed = 0;
  uint64_t worst = 0;
  std::pair<bool, double> worst_rank{false, 0};  // one that fails outranks a larger one that passes
  for (uint64_t i = 0; i < count; ++i) {
    const double error = error_at(actual, expected, i);
    const bool fails = error == kInfinite || error > absolute + relative * std::abs(expected.at(i));
    failed += fails ? 1 : 0;
    if (std::pair(fails, error) > worst_rank) {
      worst_rank = {fails, error};
      worst = i;
    }
  }
  if (worst_rank.second == 0)
    return {true, fmt::format("matches exactly in all {} elements", count)};
  const std::string where =
      fmt::format("the worst error is {:.3g} at {}: {:.9g}, expected {:.9g}", worst_rank.second,
                  place_of(worst, expected.shape), actual.at(worst), expected.at(worst));
  if (failed == 0) return {true, fmt::format("matches in all {} elements; {}", count, where)};
  return {false, fmt::format("differs in {} of {} elements (atol {}, rtol {}); {}", failed, count,
                             absolute, relative, where)};
}

double relative_difference(const Array& actual, const Array& expected) {
  if (actual.bytes == expected.bytes) return 0;
  if (actual.scalar == Scalar::none) return kInfinite;
  double errors = 0;
  double sizes = 0;
  for (uint64_t i = 0, count = actual.count(); i < count; ++i) {
    const double error = error_at(actual, expected, i);
    const double wanted = expected.at(i);
    errors += error * error;
    if (std::isfinite(wanted)) sizes += wanted * wanted;
  }
  const double ratio = errors == 0 ? 0 : std::sqrt(errors / sizes);
  return std::isnan(ratio) ? kInfinite : ratio;
}

double usual_difference(Scalar scalar) { return usual_for(scalar).overall; }

}  // namespace shadergen::tool
