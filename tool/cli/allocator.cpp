// The program's operator new: the arena inside an ArenaScope, and mimalloc everywhere else.
#include <mimalloc.h>

#include <new>

#include "platform/arena.hpp"

void* operator new(size_t size) {
  void* memory = shadergen::tool::arena_allocate(size);
  return memory != nullptr ? memory : mi_new(size);
}

void operator delete(void* memory) noexcept {
  if (!shadergen::tool::arena_release(memory)) mi_free(memory);
}

// mimalloc defines these too, and its own would not come here.
void* operator new[](size_t size) { return operator new(size); }
void operator delete[](void* memory) noexcept { operator delete(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { operator delete(memory); }
void operator delete[](void* memory, size_t /*size*/) noexcept { operator delete(memory); }
