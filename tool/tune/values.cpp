#include "tune/values.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <random>

#include "base/diagnostic.hpp"

namespace shadergen::tool::tune {
namespace {

// Calls `action` with a value of the host's type for a scalar.
template <typename Action>
void with_host_type(Scalar type, const Action& action) {
  const auto among = [&](auto... samples) {
    return ((kScalarOf<decltype(samples)> == type && (action(samples), true)) || ...);
  };
  if (!among(float{}, Half{}, BFloat16{}, double{}, std::int8_t{}, std::uint8_t{}, std::int16_t{},
             std::uint16_t{}, std::int32_t{}, std::uint32_t{}, std::int64_t{}, std::uint64_t{})) {
    fail(Location{}, "tune has no tensors of {}", facts(type).name);
  }
}

template <typename T>
T element_from(double unit, double low, double high) {
  if constexpr (std::is_integral_v<T>) {
    // The largest 64-bit integers round up as doubles, to a value that does not convert back.
    const double most = std::nextafter(static_cast<double>(std::numeric_limits<T>::max()) + 1, 0.0);
    const double value = std::floor(low + unit * (high + 1 - low));
    return static_cast<T>(std::clamp<double>(value, std::numeric_limits<T>::min(), most));
  } else {
    using Wide = std::conditional_t<std::is_class_v<T>, float, T>;
    return static_cast<Wide>(low + unit * (high - low));
  }
}

template <typename T>
double element_at(std::span<const std::byte> bytes, std::size_t offset) {
  T value;
  std::memcpy(static_cast<void*>(&value), &bytes[offset], sizeof(T));
  return static_cast<double>(value);
}

}  // namespace

std::vector<std::byte> random_elements(Scalar type, std::uint64_t count, double low, double high,
                                       std::uint64_t seed) {
  std::vector<std::byte> bytes(count * facts(type).bytes);
  std::mt19937_64 engine(seed);
  with_host_type(type, [&]<typename T>(T) {
    for (std::size_t offset = 0; offset < bytes.size(); offset += sizeof(T)) {
      const T value = element_from<T>(static_cast<double>(engine() >> 11) * 0x1p-53, low, high);
      std::memcpy(&bytes[offset], &value, sizeof(T));
    }
  });
  return bytes;
}

double relative_difference(Scalar type, std::span<const std::byte> got,
                           std::span<const std::byte> expected) {
  if (std::memcmp(got.data(), expected.data(), got.size()) == 0) return 0;
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  double difference = 0;
  double size = 0;
  with_host_type(type, [&]<typename T>(T) {
    for (std::size_t offset = 0; offset < got.size(); offset += sizeof(T)) {
      const double have = element_at<T>(got, offset);
      const double want = element_at<T>(expected, offset);
      if (std::isfinite(have) && std::isfinite(want)) {
        difference += (have - want) * (have - want);
        size += want * want;
      } else if (have != want && !(std::isnan(have) && std::isnan(want))) {
        difference = kInfinity;
      }
    }
  });
  // 64-bit integers can differ by less than a double shows.
  if (facts(type).kind != 'f') difference = std::max(difference, 1.0);
  const double ratio = difference == 0 ? 0 : std::sqrt(difference / size);
  return std::isnan(ratio) ? kInfinity : ratio;
}

double usual_tolerance(Scalar type) {
  constexpr std::pair<Scalar, double> kTolerances[] = {
      {Scalar::bf16, 1e-2}, {Scalar::f16, 1e-3}, {Scalar::f32, 1e-5}, {Scalar::f64, 1e-12}};
  const auto* found = std::ranges::find(kTolerances, type, &std::pair<Scalar, double>::first);
  return found != std::end(kTolerances) ? found->second : 0;
}

}  // namespace shadergen::tool::tune
