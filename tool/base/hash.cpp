#include "base/hash.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <array>
#include <memory>

namespace shadergen::tool {

std::string Hash::hex() const { return fmt::format("{:016x}{:016x}", high, low); }

Hash hash(std::string_view bytes) {
  const XXH128_hash_t value = XXH3_128bits(bytes.data(), bytes.size());
  return {value.high64, value.low64};
}

Hash hash_pieces(const std::function<std::string_view()>& next_piece) {
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(),
                                                                       XXH3_freeState);
  XXH3_128bits_reset(state.get());
  for (std::string_view piece = next_piece(); !piece.empty(); piece = next_piece()) {
    XXH3_128bits_update(state.get(), piece.data(), piece.size());
  }
  const XXH128_hash_t value = XXH3_128bits_digest(state.get());
  return {value.high64, value.low64};
}

Hash combine(Hash first, Hash second) {
  const std::array both{first, second};
  return hash({reinterpret_cast<const char*>(both.data()), sizeof both});
}

}  // namespace shadergen::tool
