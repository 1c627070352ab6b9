#include "template/dialects/preprocessor/preprocessor.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "base/scoped_assignment.hpp"
#include "base/text.hpp"
#include "template/dialects/preprocessor/condition.hpp"
#include "template/dialects/preprocessor/macro_table.hpp"

namespace shadergen::tool {
namespace preprocessor {
namespace {

using lang::fault;

// Looking for a file costs far more than its tokens may.
constexpr size_t kStepsPerInclude = 100;

struct Conditional {
  size_t offset = 0;  // of its `#if`
  bool is_active = false;
  bool is_settled = false;  // a branch has been taken, or none may be
  bool has_else = false;
};

// One inclusion of a file.
struct OpenFile {
  const ExpandedHeader& file;
  Expansion::Excerpts excerpts;
  std::vector<Conditional> conditionals;

  bool is_active() const { return conditionals.empty() || conditionals.back().is_active; }
  size_t offset_of(const Token& token) const {
    return static_cast<size_t>(token.text.data() - file.text->output.text.data());
  }
  size_t end_of(const Token& token) const { return offset_of(token) + token.text.size(); }
};

std::string_view text_of(TokenSpan tokens) {
  tokens = trim_blanks(tokens);
  if (tokens.empty()) return "";
  return {&tokens.front().text.front(), &tokens.back().text.back() + 1};
}

std::string_view only_name(TokenSpan line, std::string_view directive) {
  const Token name = take(line);
  if (name.kind != TokenKind::name || !trim_blanks(line).empty())
    fault("#{} takes the name of one macro", directive);
  return name.text;
}

// How many tokens come before the next line that starts with '#'.
size_t before_directive(TokenSpan tokens) {
  bool at_line_start = true;
  size_t line = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].kind == TokenKind::space) continue;
    if (at_line_start && tokens[i].is("#")) return line;
    at_line_start = tokens[i].kind == TokenKind::newline;
    if (at_line_start) line = i + 1;
  }
  return tokens.size();
}

class Preprocessor {
 public:
  Preprocessor(const LoadHeader& load, lang::Budget& budget)
      : load_(load), budget_(budget), macros_(budget) {}

  Expansion run(const ExpandedHeader& shader, const MacroValues& macros) && {
    for (const auto& [name, value] : macros) macros_.give(name, value);
    read_file(shader, 0);
    return std::move(out_);
  }

 private:
  // Gives a fault the place of `offset`, unless it has one from a file that was included there.
  template <typename Work>
  void at(const OpenFile& open, size_t offset, Work work) {
    try {
      work();
    } catch (Error& error) {
      const Expansion& text = *open.file.text;
      if (error.diagnostics()[0].where.file.empty()) {
        error.move_to(text.position_of(offset).locate());
      } else if (error.diagnostics()[0].notes.size() < kLongestChain) {
        error.add_note({text.position_of(offset).locate(), "included from here"});
      }
      for (Note& note : text.include_chain(offset)) error.add_note(std::move(note));
      throw;
    }
  }

  void read_file(const ExpandedHeader& file, size_t inclusion) {
    budget_.spend(file.text->origins.size() + file.text->inclusions.size());
    OpenFile open{file, out_.excerpts_of(*file.text, inclusion)};
    const Tokens tokens = tokenize(file.text->output.text, budget_);
    for (TokenSpan rest = tokens; !rest.empty();) {
      const size_t code = before_directive(rest);
      if (open.is_active()) write_code(open, rest.first(code));
      rest = rest.subspan(code);
      if (rest.empty()) break;
      const size_t offset = open.offset_of(take(rest));
      const TokenSpan line(rest.begin(), std::ranges::find(rest, TokenKind::newline, &Token::kind));
      rest = rest.subspan(std::min(line.size() + 1, rest.size()));
      at(open, offset, [&] { directive(open, line, offset); });
    }
    if (!open.conditionals.empty())
      at(open, open.conditionals.back().offset, [] { fault("this has no #endif"); });
  }

  void write_code(const OpenFile& open, TokenSpan code) {
    while (!code.empty()) {
      const auto use = std::ranges::find_if(code, [&](const Token& token) {
        return token.kind == TokenKind::name && macros_.has(token.text);
      });
      if (use != code.begin()) {
        const size_t start = open.offset_of(code.front());
        if (would_merge(out_.output.text, code.front().text)) write(open, " ", start);
        out_.append(open.excerpts, start, open.end_of(*std::prev(use)));
      }
      code = {use, code.end()};
      if (code.empty()) return;
      const size_t offset = open.offset_of(code.front());
      at(open, offset, [&] { write(open, joined(macros_.expand_first(code)), offset); });
    }
  }

  std::string joined(const Tokens& tokens) const {
    std::string text;
    const char* end = nullptr;
    for (const Token& token : tokens) {
      const bool was_adjacent =
          std::exchange(end, token.text.data() + token.text.size()) == token.text.data();
      if (!was_adjacent && would_merge(text.empty() ? out_.output.text : text, token.text))
        text += ' ';
      text += token.text;
    }
    return text;
  }

  // Text that stands for what the file has at `offset`.
  void write(const OpenFile& open, std::string_view text, size_t offset) {
    out_.append(text, open.file.text->position_of(offset), false,
                open.excerpts.inclusion_at(offset));
  }

  void directive(OpenFile& open, TokenSpan line, size_t offset) {
    const std::string_view word = take(line).text;
    if (conditional(open, word, line, offset) || !open.is_active() || word.empty()) return;
    if (word == "define") return macros_.define(line);
    if (word == "undef") return macros_.undefine(only_name(line, word));
    if (word == "include") return include(open, text_of(line), offset);
    if (word == "error") fault("#error {}", text_of(line));
    if (word == "pragma" && text_of(line) == "once") {
      once_.insert(open.file.text->hash);
    } else if (word == "pragma") {
      fault("the only #pragma in WGSL is '#pragma once'");
    } else {
      fault("there is no directive #{}{}", word,
            did_you_mean(word, {"define", "undef", "include", "error", "pragma", "if", "ifdef",
                                "ifndef", "elif", "else", "endif"}));
    }
  }

  // False for any other kind of directive.
  bool conditional(OpenFile& open, std::string_view word, TokenSpan line, size_t offset) {
    const std::string_view test = word.starts_with("el") ? word.substr(2) : word;
    const bool is_test = test == "if" || test == "ifdef" || test == "ifndef";
    if (!is_test && word != "else" && word != "endif") return false;
    if (is_test && test == word) {
      if (open.conditionals.size() == lang::kMaxNesting)
        fault("conditionals nest deeper than the limit of {}", lang::kMaxNesting);
      open.conditionals.push_back({.offset = offset, .is_settled = !open.is_active()});
    }
    if (open.conditionals.empty()) fault("#{} has no #if before it", word);
    // `#else if` would otherwise be taken for `#else`.
    if (word == "else" && !trim_blanks(line).empty()) fault("#else takes nothing; write #elif");
    if (word == "endif") {
      open.conditionals.pop_back();
      return true;
    }
    Conditional& current = open.conditionals.back();
    if (current.has_else) fault("#{} comes after #else", word);
    current.has_else = !is_test;
    current.is_active =
        !current.is_settled &&
        (!is_test || (test == "if" ? condition_holds(macros_.expand_condition(line))
                                   : macros_.has(only_name(line, word)) == (test == "ifdef")));
    current.is_settled |= current.is_active;
    return true;
  }

  void include(const OpenFile& open, std::string_view operand, size_t offset) {
    const bool quoted = operand.starts_with('"');
    if (operand.size() < 3 || !(quoted || operand.starts_with('<')) ||
        operand.find(quoted ? '"' : '>', 1) != operand.size() - 1) {
      fault("#include takes a file's name in quotes");
    }
    if (depth_ == lang::kMaxNesting)
      fault("includes nest deeper than the limit of {}", lang::kMaxNesting);
    budget_.spend(kStepsPerInclude);
    const std::string name(operand.substr(1, operand.size() - 2));
    const ExpandedHeader& header = headers_.emplace_back(load_(name, quoted, *open.file.source));
    if (header.source == nullptr) fault("cannot find '{}'; add its folder with -I", name);
    if (once_.contains(header.text->hash)) return;
    const ScopedAssignment deeper(depth_, depth_ + 1);
    out_.inclusions.push_back(
        {open.file.text->position_of(offset), open.excerpts.inclusion_at(offset)});
    read_file(header, out_.inclusions.size());
    if (!out_.output.text.empty() && !out_.output.text.ends_with('\n')) write(open, "\n", offset);
  }

  static constexpr size_t kLongestChain = 10;

  const LoadHeader& load_;
  lang::Budget& budget_;
  MacroTable macros_;
  Expansion out_;
  std::deque<ExpandedHeader> headers_;  // macros point into their text
  std::set<Hash> once_;                 // by text, since a file may have several paths
  size_t depth_ = 0;
};

}  // namespace
}  // namespace preprocessor

ExpansionPtr preprocess_wgsl(const ExpandedHeader& shader, const MacroValues& macros,
                             const LoadHeader& load, lang::Budget budget) {
  if (macros.empty() && shader.text->output.text.find('#') == std::string::npos) return shader.text;
  return lang::located({shader.source, 0}, [&] {
    return finished(preprocessor::Preprocessor(load, budget).run(shader, macros), *shader.source);
  });
}

}  // namespace shadergen::tool
