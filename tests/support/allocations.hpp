// Counts this thread's calls of operator new. One file of a program may include it.
#pragma once

#include <cstdlib>
#include <new>

namespace shadergen {
inline thread_local std::size_t allocations = 0;
}

// NOLINTBEGIN(misc-definitions-in-headers): replacements cannot be inline
[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++shadergen::allocations;
  return std::malloc(size);
}
[[gnu::noinline]] void* operator new(std::size_t size) {
  if (void* memory = operator new(size, std::nothrow)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}
// NOLINTEND(misc-definitions-in-headers)
