#include "platform/process.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "platform/system.hpp"

namespace shadergen::tool {
namespace {

using Length = std::array<char, sizeof(uint64_t)>;

}  // namespace

std::string command_text(const std::vector<std::string>& words) {
  const auto is_plain = [](char c) {
    return is_word_char(c) || std::string_view("+,-./:=@").find(c) != std::string_view::npos;
  };
  std::string text;
  for (const std::string& word : words) {
    if (!text.empty()) text += ' ';
    const bool plain = !word.empty() && std::ranges::all_of(word, is_plain);
    text += plain ? word : os::quoted_for_shell(word);
  }
  return text;
}

bool Channel::send(std::string_view message) {
  const auto length = std::bit_cast<Length>(uint64_t{message.size()});
  timed_out_ = false;
  for (std::string_view rest : {std::string_view(length.data(), length.size()), message}) {
    while (!rest.empty()) {
      const size_t sent = write_some(rest);
      if (sent == 0) return false;
      rest.remove_prefix(sent);
    }
  }
  return true;
}

bool Channel::fill(std::span<char> bytes, std::optional<Seconds> patience) {
  const int milliseconds =
      patience ? static_cast<int>(std::min<double>(patience->count() * 1000, INT32_MAX)) : -1;
  while (!bytes.empty()) {
    const std::optional<size_t> count = read_some(bytes, milliseconds);
    timed_out_ = !count;
    if (!count || *count == 0) return false;
    bytes = bytes.subspan(*count);
  }
  return true;
}

std::optional<std::string> Channel::receive(std::optional<Seconds> patience) {
  Length length{};
  if (!fill(length, patience)) return std::nullopt;
  std::string message(std::bit_cast<uint64_t>(length), '\0');
  if (!fill(message, patience)) return std::nullopt;
  return message;
}

ChildProcess::ChildProcess(const ProcessOptions& options) {
  try {
    start(options);
  } catch (const std::system_error& error) {
    fail(Location{}, "cannot start '{}': {}", options.command.at(0), error.code().message());
  }
}

std::string environment_variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace shadergen::tool
