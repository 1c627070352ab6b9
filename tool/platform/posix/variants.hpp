// What linux.cpp and macos.cpp define for the other files here.
#pragma once

#include <cstddef>

namespace shadergen::tool::posix {

void prefer_huge_pages(void* start, size_t bytes);

// In a child whose standard input is a channel.
void wait_until_parent_has_gone();

}  // namespace shadergen::tool::posix
