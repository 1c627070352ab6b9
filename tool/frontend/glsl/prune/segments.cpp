#include "frontend/glsl/prune/segments.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <unordered_set>

#include "base/text.hpp"
#include "frontend/glsl/prune/plain_struct.hpp"

namespace shadergen::tool::prune {
namespace {

using Kind = Segment::Kind;
constexpr size_t kNowhere = std::string_view::npos;

// Just past the string that opens at `at`, if it closes on its line.
size_t end_of_string(std::string_view text, size_t at) {
  for (++at; at < text.size() && text[at] != '\n'; ++at) {
    if (text[at] == '"') return at + 1;
    if (text.substr(at, 2) == "\\\n") break;
    if (text[at] == '\\') ++at;
  }
  return kNowhere;
}

// Just past the comment that opens at `at`, but before a line's end.
size_t end_of_comment(std::string_view text, size_t at) {
  const bool is_block = text[at + 1] == '*';
  const size_t close = is_block ? text.find("*/", at + 2) : text.find('\n', at);
  if (is_block && close == kNowhere) return kNowhere;
  const size_t end = is_block ? close + 2 : std::min(close, text.size());
  const bool continued =
      is_block ? text.substr(at, end - at).find("*\\\n") != kNowhere : text[end - 1] == '\\';
  return continued ? kNowhere : end;
}

// A token keeps the space before it, which pasting and stringifying can see.
std::optional<std::string> without_comments(std::string_view text) {
  if (text.find('\r') != kNowhere || text.find('\0') != kNowhere) return std::nullopt;
  std::string out(text.size() + 2, '\n');
  size_t size = 1;
  const auto end_line = [&] {
    if (out[size - 1] == ' ') --size;
    if (out[size - 1] != '\n') out[size++] = '\n';
  };
  for (size_t at = 0; at < text.size();) {
    const char c = text[at];
    const char next = at + 1 < text.size() ? text[at + 1] : '\0';
    const bool comment = c == '/' && (next == '/' || next == '*');
    size_t end = at + 1;
    if (c == ' ' || c == '\t' || comment) {
      if (comment) end = end_of_comment(text, at);
      if (out[size - 1] != ' ') out[size++] = ' ';
    } else if (c == '\n') {
      end_line();
    } else if (c == '\\' && next == '\n') {
      end = out[size - 1] == '/' ? kNowhere : at + 2;
    } else if (c == '"') {
      end = end_of_string(text, at);
      if (end != kNowhere) size += text.copy(&out[size], end - at, at);
    } else {
      out[size++] = c;
    }
    if (end == kNowhere) return std::nullopt;
    at = end;
  }
  end_line();
  return out.substr(1, size - 1);
}

// An operator that no condition may hold can come in parts.
std::vector<std::string_view> tokens_of(std::string_view line) {
  constexpr std::array<std::string_view, 12> kPairs{
      "&&", "||", "==", "!=", "<=", ">=", "<<", ">>", "++", "--", "##", "^^"};
  std::vector<std::string_view> tokens;
  for (line = trim_left(line, " \n"); !line.empty(); line = trim_left(line, " \n")) {
    size_t size = std::ranges::find_if_not(line, is_word_char) - line.begin();
    if (size == 0) size = std::ranges::count(kPairs, line.substr(0, 2)) != 0 ? 2 : 1;
    tokens.push_back(line.substr(0, size));
    line.remove_prefix(size);
  }
  return tokens;
}

// The compiler reads `1x` as a number and a name, so the tails of a number count too.
std::vector<std::string_view> names_in(std::string_view code) {
  std::unordered_set<std::string_view> names;
  for (size_t at = 0; at < code.size(); ++at) {
    size_t end = at;
    while (end < code.size() && is_word_char(code[end])) ++end;
    for (const bool number = is_digit(code[at]); at < end; at = number ? at + 1 : end) {
      if (!is_digit(code[at])) names.insert(code.substr(at, end - at));
    }
  }
  return {names.begin(), names.end()};
}

// `(a, b)`, with no name twice.
bool has_sound_parameters(const std::vector<std::string_view>& tokens) {
  const auto close = std::ranges::find(tokens, ")");
  if (close == tokens.end() || close[-1] == ",") return false;
  for (auto at = tokens.begin() + 1; at < close; at += 2) {
    if (!is_identifier(*at) || std::count(at, close, *at) != 1) return false;
    if (at + 1 == close) break;
    if (at[1] != ",") return false;
  }
  return true;
}

Kind read_macro(Segment& segment, bool is_define) {
  std::vector<std::string_view>& tokens = segment.tokens;
  if (tokens.empty() || !is_identifier(tokens[0])) return Kind::unusual;
  segment.name = tokens[0];
  tokens.erase(tokens.begin());
  if (!is_define) return tokens.empty() ? Kind::undef : Kind::unusual;
  const char after = *(segment.name.data() + segment.name.size());
  segment.function_like = after == '(';
  const bool sound = segment.function_like ? has_sound_parameters(tokens) : is_space(after);
  return sound ? Kind::define : Kind::unusual;
}

Kind read_include(Segment& segment, std::string_view rest) {
  rest = trim(rest, " \n");
  if (rest.size() < 3 || (rest[0] != '"' && rest[0] != '<')) return Kind::unusual;
  // In angle brackets, a space may once have been several.
  const size_t close = rest[0] == '"' ? rest.find('"', 1) : rest.find_first_of("> ");
  segment.name = rest.substr(0, close);
  return close == rest.size() - 1 ? Kind::include : Kind::unusual;
}

// Nothing for a malformed conditional, which is an error even in a dead branch.
std::optional<Segment> directive_of(std::string_view line) {
  Segment segment{.text = line, .tokens = tokens_of(line.substr(line.find('#') + 1))};
  std::vector<std::string_view>& tokens = segment.tokens;
  if (tokens.empty()) return segment;
  const std::string_view word = tokens[0];
  tokens.erase(tokens.begin());
  if (word == "if" || word == "elif") {
    segment.kind = word == "if" ? Kind::if_ : Kind::elif;
  } else if (word == "ifdef" || word == "ifndef") {
    if (tokens.size() != 1 || !is_identifier(tokens[0])) return std::nullopt;
    segment.kind = Kind::if_;
    tokens.insert(tokens.begin(), {word == "ifdef" ? "+" : "!", "defined"});
  } else if (word == "else" || word == "endif") {
    if (!tokens.empty()) return std::nullopt;
    segment.kind = word == "else" ? Kind::else_ : Kind::endif;
  } else if (word == "define" || word == "undef") {
    segment.kind = read_macro(segment, word == "define");
  } else if (word == "include") {
    segment.kind = read_include(segment, line.substr(word.data() + word.size() - line.data()));
  } else if (word == "extension" && (mentions(line, "disable") || mentions(line, "warn"))) {
    segment.kind = Kind::unusual;  // it may turn #include off
  }
  return segment;
}

// Of one that starts `text` and ends a line.
std::optional<Segment> plain_struct_of(std::string_view text) {
  constexpr size_t kLongest = 1000;
  if (!text.starts_with("struct ")) return std::nullopt;
  const size_t close = text.substr(0, kLongest).find_first_of("}#");
  if (close == kNowhere || text.substr(close, 3) != "};\n") return std::nullopt;
  Segment segment{.kind = Kind::plain_struct, .text = text.substr(0, close + 3)};
  segment.tokens = tokens_of(segment.text);
  return is_plain_struct(segment.tokens) ? std::optional(std::move(segment)) : std::nullopt;
}

bool link_branches(std::vector<Segment>& segments) {
  constexpr size_t kDeepest = 32;
  std::vector<size_t> open;
  for (size_t i = 0; i < segments.size(); ++i) {
    const Kind kind = segments[i].kind;
    if (kind == Kind::elif || kind == Kind::else_ || kind == Kind::endif) {
      if (open.empty()) return false;
      if (kind != Kind::endif && segments[open.back()].kind == Kind::else_) return false;
      segments[open.back()].next_branch = i;
      open.pop_back();
    }
    if (kind == Kind::if_ || kind == Kind::elif || kind == Kind::else_) open.push_back(i);
    if (open.size() > kDeepest) return false;
  }
  return open.empty();
}

}  // namespace

std::unique_ptr<const SegmentedText> segment(std::string_view text) {
  std::optional<std::string> bare = without_comments(text);
  if (!bare) return nullptr;
  auto file = std::make_unique<SegmentedText>(SegmentedText{*std::move(bare)});
  const std::string_view all = file->text;
  size_t code_start = 0;
  const auto end_code = [&](size_t end) {
    const std::string_view code = all.substr(code_start, end - code_start);
    if (!code.empty()) file->segments.push_back({.text = code, .tokens = names_in(code)});
  };
  for (size_t at = 0, end = 0; at < all.size(); at = end) {
    end = all.find('\n', at) + 1;
    const bool is_directive = all[all[at] == ' ' ? at + 1 : at] == '#';
    std::optional<Segment> found =
        is_directive ? directive_of(all.substr(at, end - at)) : plain_struct_of(all.substr(at));
    if (!found && is_directive) return nullptr;
    if (!found) continue;
    end_code(at);
    end = at + found->text.size();
    file->segments.push_back(*std::move(found));
    code_start = end;
  }
  end_code(all.size());
  if (!link_branches(file->segments)) return nullptr;
  return file;
}

}  // namespace shadergen::tool::prune
