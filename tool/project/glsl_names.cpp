#include "project/glsl_names.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "template/dialects/shader_text.hpp"

namespace shadergen::tool {
namespace {

using GlslTokens = std::span<const std::string_view>;

bool is_name_token(std::string_view token) {
  return !token.empty() && is_word_char(token[0]) && !is_digit(token[0]);
}

bool is_mark_of(std::string_view token, std::string_view marks) {
  return token.size() == 1 && marks.find(token[0]) != std::string_view::npos;
}

class NameScanner {
 public:
  NameScanner(std::string_view text, GlslPart part)
      : text_(text), code_(code_only(text, Language::glsl)), all_(part == GlslPart::all) {}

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
        directive(line[1], GlslTokens(line).subspan(2));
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

  void directive(std::string_view word, GlslTokens rest) {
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

  void define(std::string_view name, GlslTokens body) {
    GlslTokens arguments;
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

  // A declaration is told by its shape: a type, the name, then what can only follow a declarator.
  void statements(GlslTokens tokens, GlslTokens hidden) {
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

NameUses glsl_name_uses(std::string_view text, GlslPart part) {
  return NameScanner(text, part).run();
}

}  // namespace shadergen::tool
