#include "dialect/dialect.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace shadergen::tool {
namespace {

constexpr size_t kNoPosition = std::string_view::npos;
// How far a sign is followed, so that a file of signs is still read in linear time.
constexpr size_t kLookahead = 1024;
// Nor is it followed deeper than this, as the signs inside would each be followed again.
constexpr size_t kLookdown = 16;

bool opens_tag(std::string_view text) {
  if (!text.starts_with("{%")) return false;
  const std::string_view body = trim_left(text.substr(2), "-+ \t\n");
  return !body.empty() && is_lower(body[0]);
}

}  // namespace

bool opens_initializer(std::string_view text) {
  text = text.substr(2, kLookahead);
  size_t depth = 0;
  bool is_list = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"' || c == '\'' || c == '`') {
      at = text.find(c, at + 1);
      if (at == kNoPosition) return false;
    } else if (c == ';') {
      return true;
    } else if (c == '{' || c == '(' || c == '[') {
      if (++depth > kLookdown) break;
    } else if (depth > 0) {
      if (c == '}' || c == ')' || c == ']') --depth;
    } else if (c == ')' || c == ']') {
      break;
    } else if (c == ',') {
      is_list = true;
    } else if (c == '}') {
      return is_list || text.substr(at, 2) != "}}";
    }
  }
  return is_list;
}

Markup::Markup(const Source& source, Language language) {
  const std::string_view text = source.text;
  size_t comment_end = 0;
  for (size_t at = text.find_first_of("/${"); at != kNoPosition;
       at = text.find_first_of("/${", at + 1)) {
    const std::string_view rest = text.substr(at, kLookahead);
    const std::string_view before = text.substr(0, at);
    const bool in_comment = at < comment_end;
    if (!in_comment && (rest.starts_with("//") || rest.starts_with("/*"))) {
      const size_t close = text.find(rest[1] == '/' ? "\n" : "*/", at + 2);
      comment_end = close == kNoPosition ? text.size() : close + (rest[1] == '/' ? 0 : 2);
    } else if (rest[0] == '$' && !dollar_.sure) {
      const std::string_view line_start = trim_right(before, " \t");
      if (rest.starts_with("${") || rest.starts_with("$<") || line_start.empty() ||
          line_start.ends_with('\n')) {
        dollar_.sure = !in_comment;
        dollar_.mention(text, at, "}\n");
      }
    } else if (opens_tag(rest)) {
      // Also in a comment, where some people put tags to keep their editor content.
      if (first_tag_.source == nullptr) first_tag_ = {&source, at};
      braces_.sure = true;
    } else if (rest.starts_with("{#") && !in_comment) {
      braces_.sure = true;
    } else if (rest.starts_with("{{") && !braces_.sure && !opens_initializer(rest)) {
      const std::string_view code = trim_right(before);
      // In WGSL only blocks nest.
      const std::string_view openers = language == Language::glsl ? "=,{" : "{";
      const bool may_initialize = !code.empty() && openers.find(code.back()) != kNoPosition;
      braces_.sure = !in_comment && (!may_initialize || rest.starts_with("{{- "));
      braces_.mention(text, at, "}");
    }
  }
}

void Markup::Signs::mention(std::string_view text, size_t at, std::string_view closers) {
  text = text.substr(0, at + kLookahead);
  for (at = std::max(at, read_to); at < text.size() && closers.find(text[at]) == kNoPosition;) {
    const size_t start = at;
    while (at < text.size() && is_word_char(text[at])) ++at;
    if (at == start) {
      ++at;
    } else {
      mentioned.insert(text.substr(start, at - start));
    }
  }
  read_to = at;
}

bool Markup::Signs::hold(const lang::Bindings& params) const {
  return sure || std::ranges::any_of(
                     params, [&](const auto& param) { return mentioned.contains(param.first); });
}

Dialect Markup::dialect(const lang::Bindings& params) const {
  if (first_tag_.source != nullptr) {
    if (!dollar_.sure) return Dialect::tera_or_jinja2;
    fail(first_tag_, "the file has both '$' and '{{%' templating; set 'dialect:' in its spec");
  }
  if (dollar_.hold(params)) return Dialect::dollar;
  return braces_.hold(params) ? Dialect::tera_or_jinja2 : Dialect::plain;
}

}  // namespace shadergen::tool
