#include "vulkan/memory/free_list.hpp"

#include <gmock/gmock.h>

#include <random>

namespace shadergen::detail {
namespace {

TEST(FreeList, PartsAreAlignedAndApartAndJoinAgain) {
  constexpr uint64_t kSize = 1 << 16;
  std::mt19937 random(7);
  FreeList list(kSize);
  std::map<uint64_t, uint64_t> taken;
  for (int turn = 0; turn < 20'000; ++turn) {
    if (random() % 5 < 2 && !taken.empty()) {
      const auto part = std::next(taken.begin(), static_cast<int>(random() % taken.size()));
      list.give_back(part->first, part->second);
      taken.erase(part);
      continue;
    }
    const uint64_t size = 1 + random() % 2000;
    const uint64_t alignment = uint64_t{1} << random() % 9;
    const auto offset = list.take(size, alignment);
    if (!offset) continue;
    ASSERT_EQ(*offset % alignment, 0);
    const auto [part, is_new] = taken.emplace(*offset, size);
    ASSERT_TRUE(is_new);
    ASSERT_LE(*offset + size, std::next(part) == taken.end() ? kSize : std::next(part)->first);
    ASSERT_LE(part == taken.begin() ? 0 : std::prev(part)->first + std::prev(part)->second,
              *offset);
  }
  EXPECT_FALSE(list.unused());
  for (const auto& [offset, size] : taken) list.give_back(offset, size);
  EXPECT_EQ(list.take(kSize, 256), 0);
}

}  // namespace
}  // namespace shadergen::detail
