#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace shadergen::tool {

// 128 bits of XXH3: it tells contents apart, and is no defence against a forger.
struct Hash {
  uint64_t high = 0;
  uint64_t low = 0;

  std::string hex() const;
  friend auto operator<=>(const Hash&, const Hash&) = default;
};

Hash hash(std::string_view bytes);
// The same for bytes that come in pieces, up to the first empty one.
Hash hash_pieces(const std::function<std::string_view()>& next_piece);
// Depends on the order of the two.
Hash combine(Hash first, Hash second);

inline std::string_view bytes_of(std::span<const uint32_t> words) {
  return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

}  // namespace shadergen::tool

template <>
struct std::hash<shadergen::tool::Hash> {
  size_t operator()(const shadergen::tool::Hash& value) const noexcept { return value.low; }
};
