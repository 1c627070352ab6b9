#include "execute/run/sources.hpp"

#include <cmath>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "execute/arrays/npy.hpp"
#include "execute/arrays/numbers.hpp"

namespace shadergen::tool {
namespace {

constexpr std::string_view kRawPrefix = "raw:";
constexpr std::string_view kPoisonPrefix = "poison:";
constexpr std::string_view kRandomPrefix = "random:";

bool is_generated(std::string_view source) {
  return source.starts_with("zeros:") || source.starts_with(kPoisonPrefix) ||
         source.starts_with(kRandomPrefix);
}

Array with_name_in_errors(std::string_view name, const std::string& source, const auto& make) {
  try {
    return make();
  } catch (const Error& error) {
    fail(Location{}, "binding '{}': {} {}", name, source, error.diagnostics()[0].text);
  }
}

std::pair<double, double> parse_range(std::string_view text) {
  const std::vector<std::string_view> ends = split(text, ",");
  const double low = number_as<double>(ends.front()).value_or(NAN);
  const double high = number_as<double>(ends.back()).value_or(NAN);
  if (ends.size() != 2 || !std::isfinite(high - low))
    fail(Location{}, "should end with the lowest and the highest value, as in random:f32:8:0,100");
  return {low, high};
}

Array generate(std::string_view source, uint64_t seed, uint64_t most_bytes) {
  const std::vector<std::string_view> parts = split(source, ":");
  const bool is_random = source.starts_with(kRandomPrefix);
  const Scalar scalar = scalar_named(parts[1]);
  bool valid = (parts.size() == 3 || (is_random && parts.size() == 4)) && scalar != Scalar::none;
  std::vector<uint64_t> shape;
  for (const std::string_view length : split(valid ? parts[2] : "", "x")) {
    const auto number = number_as<uint64_t>(length);
    valid = valid && number;
    shape.push_back(number.value_or(0));
  }
  if (!valid)
    fail(Location{}, "should look like {}:f32:2x3x4, with a type such as f16, i32 or u8", parts[0]);
  Array array = zeros(scalar, std::move(shape), most_bytes);
  if (is_random)
    fill_random(array, parts.size() == 4 ? std::optional(parse_range(parts[3])) : std::nullopt,
                seed);
  return array;
}

}  // namespace

Array read_array(std::string_view name, const std::string& path) {
  return with_name_in_errors(name, path, [&] { return read_npy(path); });
}

Array array_from(std::string_view name, const std::string& source, uint64_t seed,
                 uint64_t most_bytes) {
  if (!is_generated(source)) return read_array(name, file_behind(source));
  return with_name_in_errors(name, source, [&] {
    return generate(source, combine({0, seed}, hash(name)).low, most_bytes);
  });
}

BindOptions options_in(const std::string& source) {
  return {.raw = source.starts_with(kRawPrefix), .poisoned = source.starts_with(kPoisonPrefix)};
}

std::string file_behind(const std::string& source) {
  if (is_generated(source) || source.starts_with("sampler:")) return "";
  return source.starts_with(kRawPrefix) ? source.substr(kRawPrefix.size()) : source;
}

std::vector<Number> parse_numbers(const Assignment& set) {
  std::vector<Number> numbers;
  for (const std::string_view piece : split(set.value, ",")) {
    const std::string text = to_lower(trim_left(trim(piece, " []()"), "+"));
    std::optional<Number> number;
    if (text == "true" || text == "false") number = text == "true" ? 1 : 0;
    if (text.starts_with("0x")) number = number_as<uint64_t>(text.substr(2), 16);
    if (!number) number = number_as<int64_t>(text);
    if (!number) number = number_as<uint64_t>(text);
    if (!number) number = number_as<double>(text);
    if (!number) fail(Location{}, "--set {}: '{}' is not a number", set.name, piece);
    numbers.push_back(*number);
  }
  return numbers;
}

std::array<uint64_t, 3> parse_grid(std::string_view text) {
  std::array<uint64_t, 3> size{1, 1, 1};
  for (size_t axis = 0; const std::string_view piece : split(text, ",")) {
    const auto number = number_as<uint64_t>(trim(piece));
    if (!number || axis == size.size())
      fail(Location{}, "'{}' should look like 1000 or 64,64,3", text);
    size[axis++] = *number;
  }
  return size;
}

}  // namespace shadergen::tool
