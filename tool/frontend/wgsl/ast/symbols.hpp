#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace shadergen::tool::wgsl {

// An interned word. 0 is none, and the words of the language come before the program's own.
using Symbol = uint32_t;

enum class SymbolKind : uint8_t {
  none,
  keyword,    // index: the Tok
  numeric,    // index: the scalar; f32, vec3f, mat2x2h
  generator,  // vec3, mat2x2
  array,
  atomic,
  buffer,
  pointer,
  sampler,  // index: whether it compares
  texture,  // index: into kTextureKinds
  space,    // index: the AddressSpace
  access,   // index: the Access
  format,   // index: into kTexelFormats
  builtin,  // index: its first overload
};

// What a word means unless the program declares it.
struct Predeclared {
  SymbolKind meaning = SymbolKind::none;
  uint8_t rows = 1;
  uint8_t columns = 1;
  uint16_t index = 0;
};

class Symbols {
 public:
  // Holds the words of the language.
  static const Symbols& language();

  // `word` must outlive this.
  Symbol intern(std::string_view word);
  // 0 if it has not been interned.
  Symbol find(std::string_view word) const { return slots_[slot_of(word)]; }
  std::string_view operator[](Symbol symbol) const { return words_[symbol]; }
  uint32_t size() const { return static_cast<uint32_t>(words_.size()); }
  Predeclared meaning(Symbol symbol) const {
    return symbol < meanings_.size() ? meanings_[symbol] : Predeclared{};
  }

 private:
  friend class PredeclaredSymbols;
  Symbols() = default;
  size_t slot_of(std::string_view word) const;

  std::vector<std::string_view> words_{""};
  std::vector<Symbol> slots_ = std::vector<Symbol>(2048);
  std::span<const Predeclared> meanings_;
};

// The words that a misspelt one may have meant.
template <typename Rows>
std::vector<std::string_view> names_of(const Rows& rows) {
  std::vector<std::string_view> names;
  names.reserve(std::size(rows));
  for (const auto& row : rows) names.push_back(row.name);
  return names;
}

}  // namespace shadergen::tool::wgsl
