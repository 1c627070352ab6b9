#pragma once

#include <string>
#include <string_view>
#include <vector>

// Letter classes and case are ASCII's, so that no locale can change an output.
namespace shadergen::tool {

inline constexpr std::string_view kWhitespace = " \t\n\r\f\v";

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_letter(char c) { return is_upper(c) || is_lower(c); }
constexpr bool is_word_char(char c) { return is_letter(c) || is_digit(c) || c == '_'; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr char to_lower(char c) { return is_upper(c) ? static_cast<char>(c + ('a' - 'A')) : c; }
constexpr char to_upper(char c) { return is_lower(c) ? static_cast<char>(c - ('a' - 'A')) : c; }

bool is_identifier(std::string_view text);
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);

std::string_view trim_left(std::string_view text, std::string_view set = kWhitespace);
std::string_view trim_right(std::string_view text, std::string_view set = kWhitespace);
std::string_view trim(std::string_view text, std::string_view set = kWhitespace);

// Keeps empty pieces. `separator` must not be empty.
std::vector<std::string_view> split(std::string_view text, std::string_view separator);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

// Whether `name` stands in `text` as a whole word.
bool mentions(std::string_view text, std::string_view name);

// `*` matches any run of characters and `?` one.
bool glob_match(std::string_view pattern, std::string_view text);

// "; did you mean 'x'?" for the nearest of `known`, or "" if none is near.
std::string did_you_mean(std::string_view word, const std::vector<std::string_view>& known);

}  // namespace shadergen::tool
