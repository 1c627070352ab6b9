#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

namespace shadergen::tool {

// A whole SPIR-V module, or a run of its instructions.
using Words = std::vector<uint32_t>;

namespace spirv {

// 0 is no id.
using Id = uint32_t;

// An enumerant, a flag or a size as an operand.
template <typename T>
constexpr uint32_t word(T value) {
  return static_cast<uint32_t>(value);
}

// Words that something else owns. One made from a braced list lasts only as an argument.
struct WordSpan : std::span<const uint32_t> {
  using span::span;
  WordSpan(std::span<const uint32_t> words) : span(words) {}
  WordSpan(const std::initializer_list<uint32_t>& list) : span(list.begin(), list.size()) {}
  WordSpan(const Words& words) : span(words) {}

  // A word past the end reads as 0, so that an index from a shader needs no check of its own.
  uint32_t operator[](size_t index) const { return index < size() ? data()[index] : 0; }
  uint32_t front() const { return (*this)[0]; }
};

// The first word of an instruction holds its length in words above its opcode.
inline constexpr uint32_t kWordCountShift = 16;
inline constexpr uint32_t kOpcodeMask = 0xffff;

// The values of OpTypeImage's `sampled`, which the grammar leaves as a plain number.
inline constexpr uint32_t kSampledImage = 1;
inline constexpr uint32_t kStorageImage = 2;

constexpr uint32_t make_version(uint32_t major, uint32_t minor) { return major << 16 | minor << 8; }

// The first words of a module, in their order.
struct Header {
  static constexpr size_t kWords = 5;

  uint32_t magic_number = 0;
  uint32_t version = 0;
  uint32_t generator = 0;
  Id bound = 0;  // above every id in the module
  uint32_t schema = 0;

  uint32_t minor_version() const { return version >> 8 & 0xffU; }
};

inline Header header_of(WordSpan module) {
  return {module[0], module[1], module[2], module[3], module[4]};
}

}  // namespace spirv
}  // namespace shadergen::tool
