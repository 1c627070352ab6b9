#include "frontend/wgsl/ast/symbols.hpp"

#include <fmt/format.h>

#include <deque>
#include <functional>
#include <string>

#include "base/text.hpp"
#include "frontend/wgsl/ast/builtins.hpp"
#include "frontend/wgsl/ast/textures.hpp"
#include "frontend/wgsl/ast/token.hpp"

namespace shadergen::tool::wgsl {
namespace {

constexpr std::string_view kReservedWords =
    "NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto await "
    "become cast catch class co_await co_return co_yield coherent column_major common compile "
    "compile_fragment concept const_cast consteval constexpr constinit crate debugger decltype "
    "delete demote demote_to_helper do dynamic_cast enum explicit export extends extern external "
    "fallthrough filter final finally friend from fxgroup get goto groupshared highp impl "
    "implements import inline instanceof interface layout lowp macro macro_rules match mediump "
    "meta mod module move mut mutable namespace new nil noexcept noinline nointerpolation "
    "non_coherent noncoherent noperspective null nullptr of operator package packoffset partition "
    "pass patch pixelfragment precise precision premerge priv protected pub public readonly ref "
    "regardless register reinterpret_cast require resource restrict self set shared sizeof smooth "
    "snorm static static_assert static_cast std subroutine super target template this "
    "thread_local throw trait try type typedef typeid typename typeof union unless unorm unsafe "
    "unsized use using varying virtual volatile wgsl where with writeonly yield";

struct Suffix {
  char letter;
  Scalar scalar;
};
constexpr Suffix kSuffixes[] = {
    {'i', Scalar::i32}, {'u', Scalar::u32}, {'f', Scalar::f32}, {'h', Scalar::f16}};

}  // namespace

// Owns what Symbols::language() points into.
class PredeclaredSymbols {
 public:
  PredeclaredSymbols() {
    for (size_t i = 0; i < std::size(kTokenSpellings); ++i) {
      if (is_keyword(static_cast<Tok>(i))) add(kTokenSpellings[i], SymbolKind::keyword, i);
    }
    add("_", SymbolKind::keyword, Tok::underscore);
    for (const auto word : split(kReservedWords, " "))
      add(word, SymbolKind::keyword, Tok::reserved);
    add_numeric_types();
    add("array", SymbolKind::array, 0);
    add("atomic", SymbolKind::atomic, 0);
    add("buffer", SymbolKind::buffer, 0);
    add("ptr", SymbolKind::pointer, 0);
    add("sampler", SymbolKind::sampler, 0);
    add("sampler_comparison", SymbolKind::sampler, 1);
    add_rows(std::span{kTextureKinds}, SymbolKind::texture);
    add_rows(std::span{kTexelFormats}, SymbolKind::format);
    add_rows(overloads(), SymbolKind::builtin);
    for (size_t i = 1; i < static_cast<size_t>(AddressSpace::handle); ++i) {
      add(kSpaceNames[i], SymbolKind::space, i);
    }
    for (size_t i = 1; i < std::size(kAccessNames); ++i)
      add(kAccessNames[i], SymbolKind::access, i);
    symbols.meanings_ = meanings_;
  }

  Symbols symbols;

 private:
  template <typename Index>
  void add(std::string_view word, SymbolKind meaning, Index index, uint8_t rows = 1,
           uint8_t columns = 1) {
    if (symbols.intern(word) < meanings_.size()) return;  // a builtin's further overloads
    meanings_.push_back({meaning, rows, columns, static_cast<uint16_t>(index)});
  }

  template <typename Rows>
  void add_rows(Rows rows, SymbolKind meaning) {
    for (size_t i = 0; i < rows.size(); ++i) add(rows[i].name, meaning, i);
  }

  void add_numeric_types() {
    add("bool", SymbolKind::numeric, Scalar::boolean);
    for (const Suffix& suffix : kSuffixes) {
      add(spelt_.emplace_back(spell(numeric(suffix.scalar))), SymbolKind::numeric, suffix.scalar);
    }
    for (uint8_t columns = 1; columns <= 4; ++columns) {
      for (uint8_t rows = 2; rows <= 4; ++rows) {
        const std::string& stem = spelt_.emplace_back(
            columns == 1 ? fmt::format("vec{}", rows) : fmt::format("mat{}x{}", columns, rows));
        add(stem, SymbolKind::generator, 0, rows, columns);
        for (const auto [letter, scalar] : kSuffixes) {
          if (columns > 1 && !is_float(scalar)) continue;
          add(spelt_.emplace_back(stem + letter), SymbolKind::numeric, scalar, rows, columns);
        }
      }
    }
  }

  std::vector<Predeclared> meanings_{{}};
  std::deque<std::string> spelt_;
};

const Symbols& Symbols::language() {
  static const PredeclaredSymbols language;
  return language.symbols;
}

size_t Symbols::slot_of(std::string_view word) const {
  const size_t mask = slots_.size() - 1;
  size_t i = std::hash<std::string_view>{}(word)&mask;
  while (slots_[i] != 0 && words_[slots_[i]] != word) i = (i + 1) & mask;
  return i;
}

Symbol Symbols::intern(std::string_view word) {
  Symbol& found = slots_[slot_of(word)];
  if (found != 0) return found;
  found = size();
  words_.push_back(word);
  if (words_.size() * 2 > slots_.size()) {
    slots_.assign(slots_.size() * 4, 0);
    for (Symbol symbol = 1; symbol < size(); ++symbol) slots_[slot_of(words_[symbol])] = symbol;
  }
  return size() - 1;
}

}  // namespace shadergen::tool::wgsl
