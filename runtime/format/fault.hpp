#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "shadergen/kernel.hpp"

namespace shadergen::detail {

// A part of a message. It is cheap to make, so that checks on hot paths stay small.
struct Piece {
  Piece(const char* from) : text(from) {}
  Piece(std::string_view from) : text(from) {}
  Piece(const std::string& from) : text(from) {}
  Piece(const Text& from) : text(from.view()) {}
  template <std::unsigned_integral T>
  Piece(T from) : number(from), is_number(true) {}

  std::string_view text;
  std::uint64_t number = 0;
  bool is_number = false;
};

using Pieces = std::initializer_list<Piece>;

std::string concat(Pieces pieces);
[[noreturn]] void fail(Pieces pieces);

// `alignment` is a power of two.
constexpr std::uint64_t align_up(std::uint64_t value, std::uint64_t alignment) {
  return (value + alignment - 1) & ~(alignment - 1);
}

}  // namespace shadergen::detail
