#include "template/dialects/preprocessor/macro_table.hpp"

#include <optional>

#include "base/scoped_assignment.hpp"

namespace shadergen::tool::preprocessor {
namespace {

using lang::fault;

// A token is six times a step's worth of text, and the result of a macro is kept until it is whole.
constexpr size_t kStepsPerToken = 2;

// With one space for each comment and line break.
Tokens on_one_line(TokenSpan tokens) {
  Tokens line;
  for (const Token& token : trim_blanks(tokens)) {
    if (!token.is_blank()) {
      line.push_back(token);
    } else if (!line.back().is_blank()) {
      line.push_back({" "});
    }
  }
  return line;
}

}  // namespace

// What is still to be read: the rest of each macro that is being expanded, and then the text.
class MacroTable::Input {
 public:
  Input(TokenSpan& text, lang::Budget& budget) : text_(text), budget_(budget) {}

  void push(Definition& macro, Tokens tokens) {
    macro.is_expanding = true;
    open_.push_back({&macro, std::move(tokens)});
  }

  // A macro counts as being expanded until what follows its last token is asked for.
  bool is_in_macro() {
    for (; !open_.empty() && open_.back().next == open_.back().tokens.size(); open_.pop_back()) {
      open_.back().macro->is_expanding = false;
    }
    return !open_.empty();
  }

  std::optional<Token> next() {
    budget_.spend(1);
    if (is_in_macro()) return open_.back().tokens[open_.back().next++];
    if (text_.empty()) return std::nullopt;
    const Token token = text_.front();
    text_ = text_.subspan(1);
    return token;
  }

  Token next_not_blank() {
    std::optional<Token> token = next();
    while (token && token->is_blank()) token = next();
    return token.value_or(Token{});
  }

  bool sees_parenthesis() const {
    for (auto macro = open_.rbegin(); macro != open_.rend(); ++macro) {
      budget_.spend(1);
      TokenSpan rest = TokenSpan(macro->tokens).subspan(macro->next);
      if (const Token token = take(rest); !token.text.empty()) return token.is("(");
    }
    TokenSpan rest = text_;
    return take(rest).is("(");
  }

 private:
  struct OpenMacro {
    Definition* macro;
    Tokens tokens;
    size_t next = 0;
  };

  TokenSpan& text_;
  lang::Budget& budget_;
  std::vector<OpenMacro> open_;
};

void MacroTable::give(std::string_view name, std::string_view value) {
  macros_[name] = {.body = on_one_line(tokenize(value, budget_)), .is_given = true};
}

void MacroTable::read_parameters(TokenSpan& line, Definition& macro) {
  macro.takes_arguments = true;
  take(line);
  if (TokenSpan rest = line; take(rest).is(")")) {
    line = rest;
    return;
  }
  for (;;) {
    const Token parameter = take(line);
    macro.is_variadic = parameter.is("...");
    if (parameter.kind != TokenKind::name && !macro.is_variadic)
      fault("a parameter's name is missing");
    const std::string_view name = macro.is_variadic ? "__VA_ARGS__" : parameter.text;
    if (!macro.parameters.emplace(name, macro.parameters.size()).second)
      fault("the macro has two parameters named '{}'", name);
    const Token after = take(line);
    if (after.is(")")) return;
    if (!after.is(",") || macro.is_variadic) fault("the macro's parameters lack their ')'");
  }
}

void MacroTable::define(TokenSpan line) {
  const Token name = take(line);
  if (name.kind != TokenKind::name || name.text == "defined") fault("#define needs a macro's name");
  Definition macro;
  if (!line.empty() && line.front().is("(")) read_parameters(line, macro);
  macro.body = on_one_line(line);
  if (!macro.body.empty() && (macro.body.front().is("##") || macro.body.back().is("##")))
    fault("'##' needs a token on each side");
  if (Definition& known = macros_[name.text]; !known.is_given) known = std::move(macro);
}

std::vector<Tokens> MacroTable::read_arguments(std::string_view name, const Definition& macro,
                                               Input& input) {
  const size_t wanted = macro.parameters.size();
  std::vector<Tokens> arguments(1);
  input.next_not_blank();
  for (size_t depth = 0;;) {
    const std::optional<Token> token = input.next();
    if (!token) fault("the arguments of the macro '{}' lack their ')'", name);
    if (token->is(")") && depth == 0) break;
    if (token->is("(")) ++depth;
    if (token->is(")")) --depth;
    if (token->is(",") && depth == 0 && !(macro.is_variadic && arguments.size() == wanted)) {
      arguments.emplace_back();
    } else {
      arguments.back().push_back(*token);
    }
  }
  for (Tokens& argument : arguments) argument = on_one_line(argument);
  if (wanted == 0 && arguments.size() == 1 && arguments[0].empty()) arguments.clear();
  if (macro.is_variadic && arguments.size() + 1 == wanted) arguments.emplace_back();
  if (arguments.size() != wanted) {
    fault("the macro '{}' takes {} argument{}, not {}", name, wanted, wanted == 1 ? "" : "s",
          arguments.size());
  }
  return arguments;
}

Token MacroTable::paste(const Token& left, const Token& right) {
  const Tokens joined =
      tokenize(pasted_.emplace_back(std::string(left.text) += right.text), budget_);
  if (joined.size() != 1 || joined[0].is_blank())
    fault("'##' does not make one token of '{}' and '{}'", left.text, right.text);
  return joined[0];
}

Tokens MacroTable::substitute(const Definition& macro, const std::vector<Tokens>& arguments) {
  std::vector<std::optional<Tokens>> expanded(arguments.size());
  Tokens result;
  bool pastes = false;    // '##' came last
  bool has_left = false;  // and before it something other than an empty argument
  for (TokenSpan body = macro.body; !body.empty();) {
    TokenSpan part = body.first(1);
    TokenSpan rest = body = body.subspan(1);
    const bool is_pasted = take(rest).is("##");
    if (part[0].is_blank() && (pastes || is_pasted)) continue;
    if (part[0].is("##")) {
      pastes = true;
      continue;
    }
    if (const auto found = macro.parameters.find(part[0].text); found != macro.parameters.end()) {
      std::optional<Tokens>& whole = expanded[found->second];
      part = arguments[found->second];
      if (!pastes && !is_pasted) part = whole ? *whole : whole.emplace(expand_all(part));
    }
    budget_.spend(1 + part.size() * kStepsPerToken);
    const bool joins = pastes && has_left && !part.empty();
    has_left = !part.empty() || (pastes && has_left);
    pastes = false;
    if (joins) result.back() = paste(result.back(), part[0]);
    result.insert(result.end(), part.begin() + (joins ? 1 : 0), part.end());
  }
  return result;
}

Token MacroTable::test_defined(Input& input) const {
  Token name = input.next_not_blank();
  const bool is_bracketed = name.is("(");
  if (is_bracketed) name = input.next_not_blank();
  if (name.kind != TokenKind::name) fault("'defined' needs a macro's name");
  if (is_bracketed && !input.next_not_blank().is(")")) fault("'defined(' lacks its ')'");
  return {has(name.text) ? "1" : "0", TokenKind::number};
}

void MacroTable::expand_next(Input& input, Tokens& to) {
  Token token = input.next().value_or(Token{});
  budget_.spend(token.text.size() / lang::kBytesPerStep);
  if (token.kind != TokenKind::name || token.is_final) return to.push_back(token);
  if (in_condition_ && token.text == "defined") return to.push_back(test_defined(input));
  const auto found = macros_.find(token.text);
  if (found == macros_.end()) return to.push_back(token);
  Definition& macro = found->second;
  token.is_final = macro.is_expanding;
  if (token.is_final || (macro.takes_arguments && !input.sees_parenthesis()))
    return to.push_back(token);
  input.push(macro,
             substitute(macro, macro.takes_arguments ? read_arguments(token.text, macro, input)
                                                     : std::vector<Tokens>()));
}

Tokens MacroTable::expand_first(TokenSpan& rest) {
  Input input(rest, budget_);
  Tokens result;
  expand_next(input, result);
  while (input.is_in_macro()) expand_next(input, result);
  return result;
}

Tokens MacroTable::expand_all(TokenSpan tokens) {
  if (depth_ == lang::kMaxNesting)
    fault("macros' arguments nest deeper than the limit of {}", lang::kMaxNesting);
  const ScopedAssignment deeper(depth_, depth_ + 1);
  Input input(tokens, budget_);
  Tokens result;
  while (input.is_in_macro() || !tokens.empty()) expand_next(input, result);
  return result;
}

Tokens MacroTable::expand_condition(TokenSpan line) {
  const ScopedAssignment testing(in_condition_, true);
  return expand_all(line);
}

}  // namespace shadergen::tool::preprocessor
