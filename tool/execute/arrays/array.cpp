#include "execute/arrays/array.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <random>

#include "base/diagnostic.hpp"
#include "shadergen/kernel.hpp"

namespace shadergen::tool {
namespace {

template <typename T>
T element_from(double value) {
  if constexpr (std::is_integral_v<T>) {
    // The largest 64-bit integers round up as doubles, to a value that does not convert back.
    const double most = std::nextafter(static_cast<double>(std::numeric_limits<T>::max()) + 1, 0.0);
    if (std::isnan(value)) return 0;
    return static_cast<T>(
        std::clamp<double>(std::floor(value), std::numeric_limits<T>::min(), most));
  } else {
    return static_cast<std::conditional_t<std::is_class_v<T>, float, T>>(value);
  }
}

struct Codec {
  double (*load)(const char*);
  void (*store)(char*, double);
};

template <typename T>
constexpr Codec kCodec{[](const char* bytes) {
                         T value;
                         std::memcpy(static_cast<void*>(&value), bytes, sizeof(T));
                         return static_cast<double>(value);
                       },
                       [](char* bytes, double from) {
                         const T value = element_from<T>(from);
                         std::memcpy(bytes, &value, sizeof(T));
                       }};

const Codec& codec_of(Scalar scalar) {
  // In the order of Scalar, from i8.
  static constexpr Codec kCodecs[] = {kCodec<int8_t>,   kCodec<uint8_t>,  kCodec<int16_t>,
                                      kCodec<uint16_t>, kCodec<int32_t>,  kCodec<uint32_t>,
                                      kCodec<int64_t>,  kCodec<uint64_t>, kCodec<Half>,
                                      kCodec<BFloat16>, kCodec<float>,    kCodec<double>};
  return kCodecs[static_cast<int>(scalar) - static_cast<int>(Scalar::i8)];
}

}  // namespace

uint64_t Array::count() const {
  uint64_t product = 1;
  for (const uint64_t length : shape) product = apply(Operator::product, product, length, 0);
  return product;
}

double Array::at(uint64_t index) const {
  return codec_of(scalar).load(&bytes[index * facts(scalar).bytes]);
}

void Array::set(uint64_t index, double value) {
  codec_of(scalar).store(&bytes[index * facts(scalar).bytes], value);
}

std::string Array::type_text() const {
  return fmt::format("{}[{}]", scalar == Scalar::none ? "record" : facts(scalar).name,
                     fmt::join(shape, ", "));
}

std::string Array::index_text(uint64_t index) const {
  std::vector<uint64_t> indices(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; index /= shape[axis])
    indices[axis] = index % shape[axis];
  return fmt::format("[{}]", fmt::join(indices, ", "));
}

Scalar scalar_named(std::string_view name) {
  const auto found = std::ranges::find(kScalars, name, &ScalarFacts::name);
  const bool is_number = found != std::end(kScalars) && found->kind != 'b';
  return is_number ? static_cast<Scalar>(found - kScalars) : Scalar::none;
}

Array zeros(Scalar scalar, std::vector<uint64_t> shape, uint64_t most_bytes) {
  const ScalarFacts& type = facts(scalar);
  // NumPy has no narrow floats but binary16, and writes the others as plain bytes.
  const bool native = find_scalar(type.kind, type.bytes) == scalar && scalar != Scalar::e4m3;
  Array array{type.bytes == 1 && !native ? Scalar::none : scalar,
              fmt::format("'{}{}{}'", native && type.bytes > 1 ? '<' : '|',
                          native ? type.kind : 'V', type.bytes),
              std::move(shape)};
  const uint64_t bytes = apply(Operator::product, array.count(), type.bytes, 0);
  if (bytes > most_bytes)
    fail(Location{}, "takes {} bytes, and the limit is {}", bytes, most_bytes);
  array.bytes.resize(bytes);
  return array;
}

Array converted(const Array& array, Scalar scalar) {
  if (array.scalar == scalar) return array;
  Array result = zeros(scalar, array.shape, UINT64_MAX);
  for (uint64_t i = 0, count = array.count(); i < count; ++i) result.set(i, array.at(i));
  return result;
}

void fill_random(Array& array, std::optional<std::pair<double, double>> range, uint64_t seed) {
  if (array.scalar == Scalar::none) fail(Location{}, "needs the type u8 for 8-bit floats");
  const auto [low, high] = range.value_or(std::pair(facts(array.scalar).kind == 'f' ? -1 : 0, 1));
  // Integers are rounded down, so `high` needs a whole unit of its own.
  const double width = high - low + (facts(array.scalar).kind == 'f' ? 0 : 1);
  // The standard's distributions give other values in each library.
  constexpr int kBits = std::numeric_limits<double>::digits;
  constexpr double kStep = 1.0 / (uint64_t{1} << kBits);
  std::mt19937_64 engine(seed);
  for (uint64_t i = 0, count = array.count(); i < count; ++i) {
    array.set(i, low + static_cast<double>(engine() >> (64 - kBits)) * kStep * width);
  }
}

}  // namespace shadergen::tool
