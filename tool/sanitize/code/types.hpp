#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "spirv/grammar.hpp"
#include "spirv/words.hpp"

namespace shadergen::tool::sanitize {

enum class Encoding : uint8_t { boolean, integer, ieee, bfloat, e4m3, e5m2, e2m1 };

// The type of a scalar.
struct Number {
  Encoding encoding = Encoding::integer;
  uint8_t bits = 32;
  bool is_signed = false;

  bool wide() const { return bits == 64; }
  bool is_float() const { return encoding >= Encoding::ieee; }
  uint32_t bytes() const { return (bits + 7U) / 8; }
  uint64_t mask() const { return UINT64_MAX >> (64 - bits); }
};

inline constexpr uint32_t kUnbounded = UINT32_MAX;

struct Type;

struct MatrixLayout {
  uint32_t stride = 0;  // 0 if its columns lie packed
  bool row_major = false;
};

struct Member {
  const Type* type = nullptr;
  std::string name;
  uint64_t first_scalar = 0;
  uint64_t offset = 0;
  MatrixLayout matrix;
  bool coherent = false;
};

// A value is a flat list of scalars, each in a register. An address is a 64-bit scalar, an image or
// a sampler a 32-bit one, and a cooperative matrix has those elements that one invocation holds.
struct Type {
  spirv::Op op = spirv::Op::OpTypeVoid;
  Number number;  // of all its scalars, unless it holds a struct
  const Type* element = nullptr;
  uint32_t count = 0;  // of elements or columns; kUnbounded for an array sized at run time
  std::vector<Member> members;
  uint64_t scalars = 0;
  // In memory: as decorated, or else packed.
  uint64_t bytes = 0;
  uint64_t stride = 0;
  uint32_t alignment = 1;
  uint32_t rows = 0;  // of a cooperative matrix
  uint32_t columns = 0;
  spirv::Id id = 0;  // of its declaration, or for a sampled image of the image's

  bool is(spirv::Op which) const { return op == which; }
  const Type& part(uint32_t index) const { return element ? *element : *members.at(index).type; }
  uint64_t first_scalar(uint32_t index) const {
    return element ? index * element->scalars : members.at(index).first_scalar;
  }
};

std::vector<Number> scalars_of(const Type& type);

// What selects a part in source text, such as "[2]", ".y" or ".scale".
std::string selector_text(const Type& type, uint32_t index);
// All that selects one scalar, such as "[2].scale.y".
std::string scalar_text(const Type& type, uint64_t scalar);

}  // namespace shadergen::tool::sanitize
