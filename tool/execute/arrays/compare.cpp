#include "execute/arrays/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "execute/arrays/region.hpp"

namespace shadergen::tool {
namespace {

constexpr double kInfinite = std::numeric_limits<double>::infinity();

struct TypeTolerance {
  Scalar scalar;
  double relative;       // for one element
  double cancellation;   // what a sum may lose, as a part of its neighbours' size
  double roundoff;       // of one operation
  double overall;        // for the relative difference of all
  double least_step;     // between two subnormal numbers
  double flushed_below;  // a device may give zero for less than this
  double largest;        // finite number
};

// Room for the rounding of a long sum, and none for integers. The subnormals of f16 are ordinary
// probabilities and gradients, so zero does not pass for them.
TypeTolerance tolerance_of(Scalar scalar) {
  // clang-format off
  constexpr TypeTolerance kTolerances[] = {
      // scalar      relative  cancellation  roundoff  overall  least_step  flushed_below  largest
      {Scalar::f16,  1e-2,     4e-3,         1e-3,     1e-3,    0x1p-24,    0,             65504},
      {Scalar::bf16, 5e-2,     2e-2,         8e-3,     1e-2,    0x1p-133,   0x1p-126,      3.38e38},
      {Scalar::f32,  1e-4,     1e-4,         1e-6,     1e-5,    0x1p-149,   0x1p-126,      3.40e38},
      {Scalar::f64,  1e-10,    1e-11,        1e-14,    1e-12,   0x1p-1074,  0x1p-1022,     kInfinite}};
  // clang-format on
  const TypeTolerance* found = std::ranges::find(kTolerances, scalar, &TypeTolerance::scalar);
  return found != std::end(kTolerances) ? *found : TypeTolerance{scalar};
}

// A sum that cancels keeps the rounding errors of its terms, however small it comes out. The terms
// are unknown, so the other values of its row stand in for them.
class TermSizes {
 public:
  explicit TermSizes(const Array& expected) : expected_(expected) {
    bool positive = false;
    bool negative = false;
    bool zero = false;
    for (uint64_t i = 0, count = expected.count(); i < count; ++i) {
      const double value = expected.at(i);
      positive |= value > 0;
      negative |= value < 0;
      zero |= value == 0;
    }
    // Values of one sign, as from a softmax, show no cancellation. With zeros they may be sums
    // that a ReLU cut off, and a low quartile serves both.
    quartile_ = positive && negative ? 3 : zero ? 1 : 0;
  }

  double at(uint64_t index) {
    if (quartile_ == 0) return 0;
    const uint64_t length = expected_.shape.empty() ? 1 : expected_.shape.back();
    if (std::exchange(row_, index / length) != index / length) {
      constexpr size_t kFewest = 32;
      of_row_ = quartile_of(row_ * length, length, kFewest);
    }
    if (of_row_) return *of_row_;
    if (!of_all_) of_all_ = quartile_of(0, expected_.count(), 1).value_or(0);
    return *of_all_;
  }

 private:
  // Magnitudes within 1% count once, as those of scores under an added mask such as -1e4 are.
  // Nothing if there are too few.
  std::optional<double> quartile_of(uint64_t first, uint64_t count, size_t fewest) const {
    std::vector<double> sizes;
    for (uint64_t i = first; i < first + count; ++i) {
      const double size = std::abs(expected_.at(i));
      if (size != 0 && std::isfinite(size)) sizes.push_back(size);
    }
    std::ranges::sort(sizes);
    const auto alike = [](double low, double high) { return high <= low * 1.01; };
    sizes.erase(std::unique(sizes.begin(), sizes.end(), alike), sizes.end());
    if (sizes.size() < fewest) return std::nullopt;
    return sizes[(sizes.size() - 1) * quartile_ / 4];
  }

  const Array& expected_;
  size_t quartile_ = 0;
  uint64_t row_ = UINT64_MAX;
  std::optional<double> of_row_;
  std::optional<double> of_all_;
};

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

// How far each element may be from the expected one, on top of the relative tolerance.
class AbsoluteTolerance {
 public:
  AbsoluteTolerance(const Array& actual, const Array& expected, const Tolerance& tolerance,
                    const TypeTolerance& defaults)
      : actual_(actual), expected_(expected), tolerance_(tolerance), defaults_(defaults) {}

  double at(uint64_t index) {
    if (tolerance_.absolute) return *tolerance_.absolute;
    const double size = std::abs(expected_.at(index));
    if (actual_.at(index) == 0 && size < defaults_.flushed_below) return defaults_.flushed_below;
    const double cancelled = tolerance_.rounding_errors.empty() ? guess_cancellation(index, size)
                                                                : tolerance_.rounding_errors[index];
    return std::max(cancelled, tolerance_.widening * defaults_.least_step);
  }

 private:
  // An f32 that is this far off, relatively, needs evidence of cancellation to pass.
  static constexpr double kGrossError = 0.005;

  double guess_cancellation(uint64_t index, double size) {
    if (!terms_) terms_.emplace(expected_);
    const double guess = tolerance_.widening * defaults_.cancellation * terms_->at(index);
    if (defaults_.relative > kGrossError || size == 0 || guess <= kGrossError * size) return guess;
    if (!noise_) noise_ = noise();
    constexpr double kRoom = 16;
    return std::clamp(kRoom * *noise_, kGrossError * size, guess);
  }

  // Where terms cancel, many elements lose a few digits. This is the largest error among those.
  double noise() const {
    double most = 0;
    for (uint64_t i = 0, count = expected_.count(); i < count; ++i) {
      const double error = error_at(actual_, expected_, i);
      const double size = std::abs(expected_.at(i));
      if (error > defaults_.roundoff * size && error < kGrossError * size)
        most = std::max(most, error);
    }
    return most;
  }

  const Array& actual_;
  const Array& expected_;
  const Tolerance& tolerance_;
  const TypeTolerance& defaults_;
  // Most elements pass without these.
  std::optional<TermSizes> terms_;
  std::optional<double> noise_;
};

// Whether `got` is the infinity that `wanted` rounds to in its type.
bool overflows_to(double got, double wanted, Scalar scalar) {
  const TypeTolerance type = tolerance_of(scalar);
  return std::isinf(got) && got * wanted > 0 &&
         std::abs(wanted) * (1 + type.roundoff) > type.largest;
}

}  // namespace

double roundoff_of(Scalar scalar) { return tolerance_of(scalar).roundoff; }

Comparison compare(const Array& actual, const Array& expected, const Tolerance& tolerance) {
  if (actual.scalar == Scalar::none || expected.scalar == Scalar::none)
    return compare_bytes(actual, expected);
  const uint64_t count = actual.count();
  if (count != expected.count()) {
    return {false,
            fmt::format("is {}, and {} was expected", actual.type_text(), expected.type_text())};
  }
  const TypeTolerance defaults =
      tolerance_of(tolerance.precision != Scalar::none ? tolerance.precision : actual.scalar);
  const double relative = tolerance.relative.value_or(defaults.relative * tolerance.widening);
  AbsoluteTolerance absolute(actual, expected, tolerance, defaults);
  std::vector<uint64_t> failed;
  uint64_t worst = 0;
  std::pair<bool, double> worst_rank{false, 0};  // one that fails outranks a larger one that passes
  for (uint64_t i = 0; i < count; ++i) {
    const double error = error_at(actual, expected, i);
    if (error == 0) continue;
    if (error == kInfinite && overflows_to(actual.at(i), expected.at(i), actual.scalar)) continue;
    const double excess = error - relative * std::abs(expected.at(i));
    const bool fails = error == kInfinite || (excess > 0 && excess > absolute.at(i));
    if (fails) failed.push_back(i);
    if (std::pair(fails, error) > worst_rank) {
      worst_rank = {fails, error};
      worst = i;
    }
  }
  if (worst_rank.second == 0)
    return {true, fmt::format("matches exactly in all {} elements", count)};
  const std::string where =
      fmt::format("the worst error is {:.3g} at {}: {:.9g}, expected {:.9g}", worst_rank.second,
                  expected.index_text(worst), actual.at(worst), expected.at(worst));
  if (failed.empty()) return {true, fmt::format("matches in all {} elements; {}", count, where)};
  return {false, fmt::format("differs in {} of {} elements (atol {:.3g}, rtol {}){}; {}",
                             failed.size(), count, absolute.at(worst), relative,
                             region_text(expected.shape, failed), where)};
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

KernelComparison compare_with_kernel(const Array& actual, const Array& reference,
                                     std::optional<double> most_difference) {
  const double difference = relative_difference(actual, reference);
  if (difference > most_difference.value_or(tolerance_of(actual.scalar).overall)) {
    return {difference, fmt::format("differs from the reference's by {:.1e}", difference)};
  }
  if (most_difference) return {difference};
  // One wrong element among millions, or among larger ones, hardly moves that norm.
  const Comparison each = compare(actual, reference, {.widening = kKernelWidening});
  return {difference, each.matches ? "" : each.text};
}

}  // namespace shadergen::tool
