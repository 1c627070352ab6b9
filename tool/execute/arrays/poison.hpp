// Finding the elements of an output that a kernel leaves unwritten.
#pragma once

#include <shadergen/kernel.hpp>

#include "execute/arrays/array.hpp"

namespace shadergen::tool {

inline constexpr char kPoisonByte = '\xff';

// Sets every bit, which is a NaN in each float type. The padding of `block`, if there is one, is
// zero instead, as no kernel writes it.
void poison(Array& array, const FieldInfo* block);

// Whether any element may be poison. A kernel may also have written that value.
bool has_poison(const Array& array);

// Takes an output from a run that started on poison, and from one that started on zeros. An element
// that follows its starting value both times was not written. The text completes
// "<the binding> ...", and is empty if all were written.
std::string unwritten_text(const Array& on_poison, const Array& on_zeros);

}  // namespace shadergen::tool
