#pragma once

#include <cstddef>
#include <functional>

namespace shadergen::tool {

unsigned usable_cores();

// Runs `body` for each index, starting them in order, on up to `jobs` threads; 0 means one for each
// core. Under a Make or Ninja jobserver, each thread but the caller's first waits for a slot.
// After an exception no new index starts, and that of the lowest index is rethrown.
void parallel_for(size_t count, unsigned jobs, const std::function<void(size_t)>& body);

}  // namespace shadergen::tool
