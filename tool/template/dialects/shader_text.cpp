#include "template/dialects/shader_text.hpp"

#include <algorithm>
#include <span>

#include "base/text.hpp"

namespace shadergen::tool {
namespace {

size_t end_of_line(std::string_view text, size_t at) {
  return std::min(text.find('\n', at), text.size());
}

size_t end_of_string(std::string_view text, size_t at) {
  for (++at; at < text.size() && text[at] != '\n'; ++at) {
    if (text[at] == '"') return at + 1;
    if (text[at] == '\\') ++at;
  }
  return std::min(at, text.size());
}

}  // namespace

size_t end_of_block_comment(std::string_view text, size_t at, bool nests) {
  size_t depth = 1;
  for (at += 2; depth > 0 && at + 1 < text.size(); ++at) {
    if (text[at] == '*' && text[at + 1] == '/') {
      --depth;
      ++at;
    } else if (nests && text[at] == '/' && text[at + 1] == '*') {
      ++depth;
      ++at;
    }
  }
  return depth == 0 ? at : text.size();
}

std::string code_only(std::string_view text, Language language) {
  const bool glsl = language == Language::glsl;
  std::string code(text);
  size_t slash = text.find('/');
  size_t quote = glsl ? text.find('"') : std::string_view::npos;
  for (size_t at = std::min(slash, quote); at < text.size(); at = std::min(slash, quote)) {
    size_t end = at;
    if (at == quote) {
      end = end_of_string(text, at);
    } else if (code[at + 1] == '/') {
      end = glsl ? end_of_glsl_line(text, at) : end_of_line(text, at);
    } else if (code[at + 1] == '*') {
      end = end_of_block_comment(text, at, !glsl);
    }
    const char filler = at == quote ? '"' : ' ';
    for (char& c : std::span(code).subspan(at, end - at)) c = c == '\n' ? c : filler;
    end = std::max(end, at + 1);
    if (slash < end) slash = text.find('/', end);
    if (quote < end) quote = text.find('"', end);
  }
  return code;
}

size_t end_of_glsl_line(std::string_view text, size_t at) {
  size_t end = end_of_line(text, at);
  while (end < text.size() && end > at && text[end - 1] == '\\') end = end_of_line(text, end + 1);
  return end;
}

std::optional<std::string_view> after_directive(std::string_view text, std::string_view word) {
  text = trim_left(text, " \t");
  if (!text.starts_with('#')) return std::nullopt;
  text = trim_left(text.substr(1), " \t");
  if (!text.starts_with(word)) return std::nullopt;
  return trim_left(text.substr(word.size()), " \t");
}

std::vector<std::string_view> identifiers_in(std::string_view text) {
  std::vector<std::string_view> words;
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t start = at;
    while (at < text.size() && is_word_char(text[at])) ++at;
    if (at > start && !is_digit(text[start])) words.push_back(text.substr(start, at - start));
  }
  return words;
}

}  // namespace shadergen::tool
