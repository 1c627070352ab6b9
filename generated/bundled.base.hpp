// What the headers of "bundled" share. Written by shadergen; edits will be lost.
// A build system need only watch this one, as it holds a hash of the others: da62f65c045c861f4a00fa5ee029ed46
#pragma once

#include "bundled/shadergen/arguments.hpp"

static_assert(shadergen::kFormatVersion == 4, "another version of shadergen wrote this file");

namespace shadergen::bundled {
inline namespace from_bundled {

// Every op and kernel by name, with its SPIR-V and its interface.
const shadergen::LibraryInfo& library();

}  // namespace from_bundled
}  // namespace shadergen::bundled
