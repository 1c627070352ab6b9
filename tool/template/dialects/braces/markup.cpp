#include "template/dialects/braces/markup.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "template/dialects/shader_text.hpp"

namespace shadergen::tool::dialect {
namespace {

constexpr size_t kNoPosition = std::string_view::npos;
// How far the scan looks past a brace, so that a file of braces is still read in linear time.
constexpr size_t kLookahead = 1024;
// How deep it looks into nested brackets, as it would look past each of those again.
constexpr size_t kLookaheadDepth = 16;

// What follows "{%" and its blanks, if `text` starts with a tag; otherwise empty.
std::string_view tag_body(std::string_view text) {
  if (!text.starts_with("{%")) return {};
  const std::string_view body = trim_left(text.substr(2), "-+ \t\n");
  return !body.empty() && is_lower(body[0]) ? body : std::string_view();
}

class BraceScanner {
 public:
  BraceScanner(std::string_view text, std::string_view code, Language language)
      : text_(text), code_(code), glsl_(language == Language::glsl) {}

  FoundMarkup run() {
    for (size_t at = 0; at < text_.size(); ++at) {
      const char c = text_[at];
      if (c != '{' && c != '#') continue;
      if (c != code_[at]) {
        if (c == '{') quoted_brace(at);
      } else if (c == '{') {
        brace(at);
      } else if (c == '#' && glsl_ && at >= directive_end_) {
        directive(at);
      }
    }
    return std::move(found_);
  }

 private:
  std::string_view ahead(size_t at) const { return text_.substr(at, kLookahead); }

  void directive(size_t at) {
    directive_end_ = end_of_glsl_line(text_, at);
    const std::string_view line = text_.substr(at, directive_end_ - at);
    if (const auto name = after_directive(line, "include"); name && name->starts_with('"')) {
      if (has_markup(name->substr(0, name->find('"', 1)))) note_quoted(at);
    }
    const auto macro = after_directive(line.substr(0, kLookahead), "define");
    in_define_ = macro.has_value();
    arguments_.clear();
    if (!macro) return;
    const std::string_view rest(std::ranges::find_if_not(*macro, is_word_char), macro->end());
    if (rest.starts_with('(')) arguments_ = identifiers_in(rest.substr(0, rest.find(')')));
  }

  // Some people put tags in comments to keep their editor content. Such tags matter if they
  // include a file or have code between them, and one that is only talked about does neither.
  void quoted_brace(size_t at) {
    const std::string_view body = tag_body(ahead(at));
    const size_t close = body.find("%}");
    if (close == kNoPosition) return;
    const std::string_view word = identifiers_in(body.substr(0, close))[0];
    const auto is_one_of = [&](std::initializer_list<std::string_view> words) {
      return std::ranges::count(words, word) != 0;
    };
    if (word == "include") {
      note_quoted(at);
    } else if (is_one_of({"if", "for", "macro", "call", "filter", "with"})) {
      open_tags_.push_back(at);
    } else if (is_one_of({"endif", "endfor", "endmacro", "endcall", "endfilter", "endwith"}) &&
               !open_tags_.empty()) {
      const std::string_view unread = code_.substr(code_read_to_, at - code_read_to_);
      const size_t solid = trim_right(unread, " \t\n\"").size();
      if (solid != 0) code_end_ = code_read_to_ + solid;
      code_read_to_ = at;
      if (code_end_ > open_tags_.back()) note_quoted(open_tags_.back());
      open_tags_.pop_back();
    }
  }

  void note_quoted(size_t at) {
    if (!found_.quoted) found_.quoted = at;
  }

  void brace(size_t at) {
    const std::string_view rest = ahead(at);
    if (!tag_body(rest).empty()) {
      if (!found_.certain) found_.certain = at;
      found_.likely = true;
    } else if (rest.starts_with("{#")) {
      found_.likely = true;
    } else if (rest.starts_with("{{") && !found_.likely) {
      double_brace(at);
    }
  }

  void double_brace(size_t at) {
    // Between braces on one line, "//" is Jinja's division and a quote may be its string's.
    const size_t close = ahead(at).find("}}");
    const std::string_view pair = ahead(at).substr(0, close);
    const bool one_line =
        close != kNoPosition && pair.find('\n') == kNoPosition && pair.find("/*") == kNoPosition;
    const std::string_view rest = (one_line ? text_ : code_).substr(at, kLookahead);
    const std::string_view inside = rest.substr(2, rest.find('}') - 2);
    if (opens_initializer(rest) || trim_left(inside).empty()) return;
    if (rest.starts_with("{{- ")) {
      found_.likely = true;
      return;
    }

    // Each name is read once, however many braces are open around it.
    const size_t skipped = std::min(inside.size(), std::max(read_to_, at + 2) - (at + 2));
    std::vector<std::string_view> names = identifiers_in(inside.substr(skipped));
    read_to_ = std::max(read_to_, at + 2 + inside.size());
    const bool in_macro = in_define_ && at < directive_end_;
    bool names_an_argument = false;
    for (std::string_view& name : names) {
      name = text_.substr(at + static_cast<size_t>(name.data() - rest.data()), name.size());
      if (!in_macro || std::ranges::count(arguments_, name) == 0) continue;
      found_.macro_arguments.insert(name);
      names_an_argument = true;
    }
    if (in_macro && (names_an_argument || names.empty())) return;

    // In WGSL only blocks nest.
    const std::string_view openers = glsl_ ? "=,{" : "{";
    const std::string_view before = trim_right(code_.substr(0, at));
    found_.likely = before.empty() || openers.find(before.back()) == kNoPosition;
    found_.if_parameters.insert(names.begin(), names.end());
  }

  FoundMarkup found_;
  std::string_view text_;
  std::string_view code_;
  bool glsl_;
  size_t read_to_ = 0;
  // Of the latest preprocessor directive.
  size_t directive_end_ = 0;
  bool in_define_ = false;
  std::vector<std::string_view> arguments_;
  std::vector<size_t> open_tags_;  // in comments and strings
  size_t code_read_to_ = 0;
  size_t code_end_ = 0;  // of the last code before that place
};

FoundMarkup scan_braces(std::string_view text, std::string_view code, Language language) {
  return BraceScanner(text, code, language).run();
}

constexpr auto kBraceTriggers = std::to_array<std::string_view>({"{{", "{%", "{#"});
constexpr auto kBraceOpeners = std::to_array<std::string_view>({"{{", "{%"});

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
      if (++depth > kLookaheadDepth) break;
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

constinit const MarkupSyntax kBraceMarkup{
    .label = "{%", .triggers = kBraceTriggers, .openers = kBraceOpeners, .scan = scan_braces};

}  // namespace shadergen::tool::dialect
