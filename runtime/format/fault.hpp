#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "shadergen/kernel.hpp"

namespace shadergen::detail {

// A part of a message. It is cheap to make, so that checks on hot paths stay small.
struct MessagePart {
  MessagePart(const char* from) : text(from) {}
  MessagePart(std::string_view from) : text(from) {}
  MessagePart(const std::string& from) : text(from) {}
  MessagePart(const Text& from) : text(from.view()) {}
  template <std::unsigned_integral T>
  MessagePart(T from) : number(from), is_number(true) {}

  std::string_view text;
  std::uint64_t number = 0;
  bool is_number = false;
};

using MessageParts = std::initializer_list<MessagePart>;

std::string concat(MessageParts parts);
[[noreturn]] void fail(MessageParts parts);
// The same, with an Unsupported.
[[noreturn]] void fail_unsupported(MessageParts parts);

}  // namespace shadergen::detail
