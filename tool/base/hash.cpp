#include "base/hash.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <array>

namespace shadergen::tool {

std::string Hash::hex() const { return fmt::format("{:016x}{:016x}", high, low); }

Hash hash(std::string_view bytes) {
  const XXH128_hash_t value = XXH3_128bits(bytes.data(), bytes.size());
  return {value.high64, value.low64};
}

Hash combine(Hash first, Hash second) {
  const std::array both{first, second};
  return hash({reinterpret_cast<const char*>(both.data()), sizeof both});
}

}  // namespace shadergen::tool
