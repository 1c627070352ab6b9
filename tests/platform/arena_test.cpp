#include "platform/arena.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>
#include <span>
#include <thread>

#include "platform/parallel.hpp"

namespace shadergen::tool {
namespace {

TEST(Arena, ServesOnlySmallObjectsInsideAScope) {
  EXPECT_EQ(arena_allocate(8), nullptr);
  void* object = nullptr;
  {
    const ArenaScope outer;
    {
      const ArenaScope inner;
    }
    object = arena_allocate(8);
    EXPECT_EQ(arena_allocate(1 << 20), nullptr);
  }
  EXPECT_EQ(arena_allocate(8), nullptr);
  EXPECT_TRUE(arena_release(object));
  EXPECT_FALSE(arena_release(static_cast<void*>(&object)));
  EXPECT_FALSE(arena_release(nullptr));
}

TEST(Arena, NeverHandsOutALiveObjectsBytes) {
  parallel_for(8, 4, [](size_t seed) {
    const ArenaScope scope;
    std::mt19937 random(seed);
    std::vector<std::span<char>> live(200);
    for (int step = 0; step < 5000; ++step) {
      const size_t slot = random() % live.size();
      const char mark = static_cast<char>(slot + seed);
      ASSERT_EQ(std::ranges::count(live[slot], mark), std::ssize(live[slot]));
      arena_release(live[slot].data());
      const size_t size = 1 + random() % 900;
      live[slot] = {static_cast<char*>(arena_allocate(size)), size};
      ASSERT_EQ(reinterpret_cast<uintptr_t>(live[slot].data()) % alignof(std::max_align_t), 0U);
      std::ranges::fill(live[slot], mark);
    }
  });
}

TEST(Arena, ReusesWhatEndedThreadsHaveReleased) {
  std::set<void*> addresses;
  for (int round = 0; round < 20; ++round) {
    std::thread([&] {
      for (int i = 0; i < 100; ++i) {
        const ArenaScope scope;
        arena_release(*addresses.insert(arena_allocate(4096)).first);
      }
      leave_arena();
    }).join();
  }
  EXPECT_LE(addresses.size(), 16U);
}

}  // namespace
}  // namespace shadergen::tool
