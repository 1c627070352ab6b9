#include "platform/arena.hpp"

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <utility>

#include "platform/system.hpp"

namespace shadergen::tool {
namespace {

constexpr size_t kChunkBytes = size_t{32} << 10;
constexpr size_t kChunkCount = size_t{16} << 10;
constexpr size_t kLargestObject = kChunkBytes / 4;
constexpr size_t kObjectAlignment = __STDCPP_DEFAULT_NEW_ALIGNMENT__;

struct alignas(64) Chunk {  // on a cache line of its own, as its neighbours are other threads'
  uint64_t owner = 0;
  size_t users = 0;  // its objects, and its owner while that allocates from it
  Chunk* next_free = nullptr;
};

// Only its address space is taken up front.
struct Region {
  std::atomic<char*> start = nullptr;
  std::array<Chunk, kChunkCount> chunks;
  // The rest is for the holder of region_mutex().
  bool is_tried = false;
  size_t fresh = 0;
  Chunk* free = nullptr;  // from threads that have ended
  uint64_t threads = 0;
};
constinit Region region;

// It stands apart because MinGW's mutex has no constant initialiser.
std::mutex& region_mutex() {
  static std::mutex mutex;
  return mutex;
}

struct ThreadArena {
  bool is_open = false;
  uint64_t id = 0;
  char* next = nullptr;
  char* end = nullptr;
  Chunk* current = nullptr;
  Chunk* free = nullptr;
};
constinit thread_local ThreadArena own_arena;

Chunk* pop(Chunk*& list) {
  return list != nullptr ? std::exchange(list, list->next_free) : nullptr;
}

void push(Chunk& chunk, Chunk*& list) { chunk.next_free = std::exchange(list, &chunk); }

void drop_user(Chunk& chunk) {
  if (--chunk.users == 0) push(chunk, own_arena.free);
}

Chunk* chunk_from_region() {
  const std::lock_guard lock(region_mutex());
  if (!std::exchange(region.is_tried, true)) {
    region.start = os::reserve_address_space(kChunkCount * kChunkBytes);
  }
  if (region.start == nullptr) return nullptr;
  if (own_arena.id == 0) own_arena.id = ++region.threads;
  Chunk* chunk = pop(region.free);
  if (chunk == nullptr && region.fresh < kChunkCount &&
      os::commit_memory(region.start + region.fresh * kChunkBytes, kChunkBytes)) {
    chunk = &region.chunks[region.fresh++];
  }
  if (chunk != nullptr) chunk->owner = own_arena.id;
  return chunk;
}

bool start_chunk() {
  Chunk* chunk = own_arena.free != nullptr ? pop(own_arena.free) : chunk_from_region();
  if (chunk == nullptr) return own_arena.is_open = false;
  if (own_arena.current != nullptr) drop_user(*own_arena.current);
  chunk->users = 1;
  own_arena.current = chunk;
  own_arena.next = region.start + static_cast<size_t>(chunk - region.chunks.data()) * kChunkBytes;
  own_arena.end = own_arena.next + kChunkBytes;
  return true;
}

}  // namespace

ArenaScope::ArenaScope() : was_open_(std::exchange(own_arena.is_open, true)) {}

ArenaScope::~ArenaScope() { own_arena.is_open = was_open_; }

void leave_arena() {
  if (own_arena.current == nullptr) return;
  drop_user(*own_arena.current);
  const std::lock_guard lock(region_mutex());
  while (Chunk* chunk = pop(own_arena.free)) push(*chunk, region.free);
  own_arena = {};
}

void* arena_allocate(size_t size) noexcept {
  if (!own_arena.is_open || size == 0 || size > kLargestObject) return nullptr;
  size = (size + kObjectAlignment - 1) & ~(kObjectAlignment - 1);
  if (static_cast<size_t>(own_arena.end - own_arena.next) < size && !start_chunk()) return nullptr;
  ++own_arena.current->users;
  return std::exchange(own_arena.next, own_arena.next + size);
}

bool arena_release(void* memory) noexcept {
  const auto start = reinterpret_cast<uintptr_t>(region.start.load(std::memory_order_relaxed));
  const size_t index = (reinterpret_cast<uintptr_t>(memory) - start) / kChunkBytes;
  if (start == 0 || index >= kChunkCount) return false;
  if (Chunk& chunk = region.chunks[index]; chunk.owner == own_arena.id) drop_user(chunk);
  return true;
}

}  // namespace shadergen::tool
