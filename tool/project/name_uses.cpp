#include "project/name_uses.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "frontend/wgsl/wgsl.hpp"
#include "template/dialects/shader_text.hpp"

namespace shadergen::tool {
namespace {

using ShaderTokens = std::span<const std::string_view>;

bool is_name_token(std::string_view token) {
  return !token.empty() && is_word_char(token[0]) && !is_digit(token[0]);
}

bool is_mark_of(std::string_view token, std::string_view marks) {
  return token.size() == 1 && marks.find(token[0]) != std::string_view::npos;
}

class NameScanner {
 public:
  NameScanner(std::string_view text, Language language, ShaderPart part)
      : text_(text),
        code_(code_only(text, language)),
        language_(language),
        all_(part == ShaderPart::all) {}

  NameUses run() && {
    std::vector<std::string_view> program;
    std::vector<std::string_view> line;
    for (size_t at = 0; at < code_.size();) {
      const size_t end = end_of_glsl_line(code_, at);
      line.clear();
      if (all_ || trim_left(std::string_view(code_).substr(at, end - at)).starts_with('#')) {
        add_tokens(at, end, line);
      }
      if (line.size() > 1 && line[0] == "#") {
        directive(line[1], ShaderTokens(line).subspan(2));
      } else {
        program.insert(program.end(), line.begin(), line.end());
      }
      at = end + 1;
    }
    statements(program, {});
    return std::move(uses_);
  }

 private:
  size_t offset_of(std::string_view token) const {
    return static_cast<size_t>(token.data() - text_.data());
  }

  void add_tokens(size_t at, size_t end, std::vector<std::string_view>& to) const {
    while (at < end) {
      const size_t start = at++;
      if (is_space(code_[start]) || code_[start] == '"' || code_[start] == '\\') continue;
      if (code_[start] == '=' && code_[at] == '=') ++at;
      while (is_word_char(code_[start]) && is_word_char(code_[at])) ++at;
      to.push_back(text_.substr(start, at - start));
    }
  }

  void directive(std::string_view word, ShaderTokens rest) {
    if (word == "endif" && !guards_.empty()) guards_.pop_back();
    if (word.starts_with("if")) guards_.emplace_back();
    if (rest.empty()) return;
    if (word == "define") return define(rest[0], rest.subspan(1));
    if (!word.starts_with("if") && word != "elif") return;
    std::string closers;  // of the markup that is open, whose names the preprocessor never sees
    for (size_t i = 0; i < rest.size(); ++i) {
      if (rest[i] == "{") closers += '}';
      if (rest[i] == "<" && i > 0 && rest[i - 1] == "$") closers += '>';
      if (rest[i].size() == 1 && closers.ends_with(rest[i])) closers.pop_back();
      if (!closers.empty() || !is_name_token(rest[i]) || rest[i] == "defined") continue;
      const size_t operand = i - (i > 0 && rest[i - 1] == "(" ? 1 : 0);
      const bool tested = word.ends_with("def") || (operand > 0 && rest[operand - 1] == "defined");
      (tested ? uses_[rest[i]].tested : uses_[rest[i]].evaluated) = true;
      if (tested && !guards_.empty() && guards_.back().empty()) guards_.back() = rest[i];
    }
  }

  void define(std::string_view name, ShaderTokens body) {
    ShaderTokens arguments;
    if (!body.empty() && body[0] == "(" && body[0].data() == name.data() + name.size()) {
      arguments = body.first(static_cast<size_t>(std::ranges::find(body, ")") - body.begin()));
      body = body.subspan(arguments.size());
    }
    std::string_view value;
    if (!body.empty()) {
      value = text_.substr(offset_of(body[0]),
                           offset_of(body.back()) + body.back().size() - offset_of(body[0]));
    }
    if (!guards_.empty() && guards_.back() == name && !value.empty() && !has_markup(value)) {
      uses_[name].default_value = value;
    } else {
      uses_[name].defined = true;
    }
    if (all_) statements(body, arguments.first(std::min<size_t>(arguments.size(), kMostArguments)));
  }

  void statements(ShaderTokens tokens, ShaderTokens hidden) {
    language_ == Language::glsl ? glsl_statements(tokens, hidden) : wgsl_statements(tokens, hidden);
  }

  void wgsl_statements(ShaderTokens tokens, ShaderTokens hidden) {
    constexpr std::array<std::string_view, 7> kDeclarers{"let", "var",    "const", "override",
                                                         "fn",  "struct", "alias"};
    bool in_address_space = false;  // of `var<...>`
    bool in_case = false;           // whose selectors a colon may follow
    bool in_own_words = false;      // such as the names of extensions and built-in values
    bool declares = false;
    for (size_t i = 0; i < tokens.size(); ++i) {
      const std::string_view token = tokens[i];
      const std::string_view before = i > 0 ? tokens[i - 1] : "";
      const std::string_view after = i + 1 < tokens.size() ? tokens[i + 1] : "";
      const bool is_declared = std::exchange(declares, std::ranges::count(kDeclarers, token) != 0);
      if (token == "<" && before == "var") in_address_space = true;
      if (token == ">") declares = std::exchange(in_address_space, false);
      in_case = token == "case" || (in_case && token != "{");
      in_own_words = token == "enable" || token == "requires" || token == "diagnostic" ||
                     (before == "@" && (token == "builtin" || token == "interpolate")) ||
                     (in_own_words && !is_mark_of(token, ";)"));
      if (!is_name_token(token) || before == "." || std::ranges::count(hidden, token) != 0)
        continue;
      NameUse& use = uses_[token];
      use.declared |= is_declared || (after == ":" && !in_case);
      // WGSL's own words are in lower case, and no macro is meant to replace `step` or `f16`.
      use.used |=
          !is_lower(token[0]) || (before != "@" && !in_own_words && !wgsl::is_predeclared(token));
    }
  }

  // A declaration is told by its shape: a type, the name, then what can only follow a declarator.
  void glsl_statements(ShaderTokens tokens, ShaderTokens hidden) {
    std::ptrdiff_t depth = 0;
    std::optional<std::ptrdiff_t> declaring;  // the depth at which a comma leads to another name
    for (size_t i = 0; i < tokens.size(); ++i) {
      const std::string_view token = tokens[i];
      if (!is_name_token(token)) {
        depth += is_mark_of(token, "([{") ? 1 : is_mark_of(token, ")]}") ? -1 : 0;
        if (token == ";" || declaring > depth) declaring.reset();
        continue;
      }
      const std::string_view before = i > 0 ? tokens[i - 1] : "";
      const std::string_view after = i + 1 < tokens.size() ? tokens[i + 1] : "";
      if (before == "." || std::ranges::count(hidden, token) != 0) continue;
      const bool follows_type =
          (is_name_token(before) && before != "return" && before != "else" && before != "do") ||
          before == "]" || (before == "}" && is_mark_of(after, ";[")) ||
          (before == "," && declaring == depth);
      NameUse& use = uses_[token];
      if (follows_type && is_mark_of(after, "=;,[(){")) {
        use.declared = true;
        declaring = depth;
      } else if (after != "=") {
        // In lower case these are GLSL's own functions and qualifiers, such as `step` or `shared`.
        use.used |= !is_lower(token[0]) || (after != "(" && !is_name_token(after));
      }
    }
  }

  static constexpr size_t kMostArguments = 256;

  std::string_view text_;
  std::string code_;
  Language language_;
  bool all_;
  std::vector<std::string_view> guards_;  // for each open conditional, the first name that it tests
  NameUses uses_;
};

}  // namespace

void NameUse::add(const NameUse& other) {
  tested |= other.tested;
  evaluated |= other.evaluated;
  used |= other.used;
  declared |= other.declared;
  defined |= other.defined;
  if (default_value.empty()) default_value = other.default_value;
}

NameUses name_uses(std::string_view text, Language language, ShaderPart part) {
  return NameScanner(text, language, part).run();
}

}  // namespace shadergen::tool
