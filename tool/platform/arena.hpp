// glslang and SPIRV-Tools make and drop some 100,000 small objects for one module. A general
// allocator soon scatters them, and then misses the cache for most. An arena hands out its memory
// in order, and takes it back a chunk at a time.
#pragma once

#include <cstddef>

namespace shadergen::tool {

// While one lives, this thread's small objects come from the arena, if the program's operator new
// asks for that. An object may outlive the scope, but it then holds a whole chunk; for good, if
// another thread deletes it.
class ArenaScope {
 public:
  ArenaScope();
  ~ArenaScope();
  ArenaScope(const ArenaScope&) = delete;
  ArenaScope& operator=(const ArenaScope&) = delete;

 private:
  bool was_open_;
};

// Leaves a thread's chunks to others before it ends. parallel_for's threads call it. A
// thread_local's destructor could not: under MinGW, the thread's other variables are gone by then.
void leave_arena();

// Null outside a scope, for a large size, and when the arena is full.
void* arena_allocate(size_t size) noexcept;

// False if the memory is not the arena's.
bool arena_release(void* memory) noexcept;

}  // namespace shadergen::tool
