#include <utility>

#include "frontend/wgsl/ast/limits.hpp"
#include "frontend/wgsl/parse/parser.hpp"

namespace shadergen::tool::wgsl {

Parser::Parser(Program& program)
    : program_(program),
      lexed_(lex(program.source.text, program.symbols)),
      next_(lexed_.tokens.data()),
      locals_(program.symbols.size()) {
  const size_t tokens = lexed_.tokens.size();
  program_.exprs.reserve(tokens * 2 / 3);
  program_.stmts.reserve(tokens / 6);
  program_.decls.reserve(tokens / 8);
  program_.lists.reserve(tokens / 4);
}

Parser::Nested::Nested(const Parser& parser, uint32_t& depth, uint32_t limit, std::string_view what)
    : depth_(depth) {
  if (++depth > limit) {
    parser.program_.fail(parser.next_->offset, "{} nest deeper than the limit of {}", what, limit);
  }
}

void Parser::expected(Tok kind) const { expected(fmt::format("'{}'", spell(kind))); }

void Parser::expected(std::string_view what) const {
  const Token& token = *next_;
  const auto found = [&](std::string_view spelling, std::string_view suffix = "") {
    return fmt::format("'{}{}'", spelling, suffix);
  };
  std::string text = found(spell(token.kind));
  if (at(Tok::invalid)) program_.fail(token.offset, "{}", lexed_.literals[token.data].fault);
  if (at(Tok::reserved))
    program_.fail(token.offset, "'{}' is a reserved word", program_.symbols[token.data]);
  if (at(Tok::end)) text = "the end of the file";
  if (at(Tok::number)) text = "a number";
  if (at(Tok::name)) text = found(program_.symbols[token.data]);
  if (at(Tok::compound_assign)) text = found(spell(token.op), "=");
  program_.fail(token.offset, "expected {}, found {}", what, text);
}

Symbol Parser::expect_name(std::string_view what) {
  if (!at(Tok::name)) expected(what);
  return (next_++)->data;
}

ArenaRange Parser::finish_list(size_t start) {
  const ArenaRange list{static_cast<uint32_t>(program_.lists.size()),
                        static_cast<uint32_t>(open_lists_.size() - start)};
  program_.lists.insert(program_.lists.end(), open_lists_.end() - list.count, open_lists_.end());
  open_lists_.resize(start);
  return list;
}

Parser::Scope Parser::open_scope() {
  return {shadowed_.size(),
          std::exchange(scope_start_, static_cast<DeclId>(program_.decls.size()))};
}

void Parser::close_scope(Scope outer) {
  for (; shadowed_.size() > outer.shadowed; shadowed_.pop_back()) {
    locals_[shadowed_.back().name] = shadowed_.back().decl;
  }
  scope_start_ = outer.first_decl;
}

void Parser::bind(DeclId id) {
  const Decl& decl = program_.decls[id];
  const DeclId previous = std::exchange(locals_[decl.name], id);
  if (previous >= scope_start_) program_.fail_declared_twice(previous, id);
  shadowed_.push_back({decl.name, previous});
}

DeclId Parser::add(const Decl& decl) {
  program_.decls.push_back(decl);
  return static_cast<DeclId>(program_.decls.size() - 1);
}

void Parser::run() {
  directives();
  while (!at(Tok::end)) {
    if (accept(Tok::semicolon)) continue;
    const auto first_expr = static_cast<uint32_t>(program_.exprs.size());
    const DeclId id = global();
    program_.decls[id].global = true;
    program_.decls[id].exprs = {first_expr,
                                static_cast<uint32_t>(program_.exprs.size()) - first_expr};
    program_.globals.push_back(id);
  }
}

void Parser::directives() {
  while (at(Tok::enable) || at(Tok::requires_) || at(Tok::diagnostic)) {
    const Token& keyword = *next_++;
    if (keyword.kind == Tok::diagnostic) {
      program_.attributes.push_back(diagnostic_control(keyword.offset));
      ++program_.directives.count;
    } else {
      extension_names(keyword.kind == Tok::enable);
    }
    expect(Tok::semicolon);
  }
}

DeclId Parser::global() {
  const ArenaRange list = attributes();
  if (at(Tok::fn)) return function(list);
  if (at(Tok::var)) {
    check_site(list, kOnVariable, "a variable");
  } else if (at(Tok::override)) {
    check_site(list, kOnOverride, "an override");
  } else {
    check_site(list, kOnNothing, "this declaration");
  }
  DeclId id = 0;
  switch (next_->kind) {
    case Tok::struct_:
      return structure();
    case Tok::var:
    case Tok::override:
    case Tok::const_:
      id = value_declaration(list);
      break;
    case Tok::const_assert:
      id = assertion();
      break;
    case Tok::alias: {
      ++next_;
      Decl alias = named(DeclKind::alias);
      expect(Tok::assign);
      alias.type_expr = templated_name("a type");
      id = add(alias);
      break;
    }
    case Tok::let:
      program_.fail(next_->offset, "'let' cannot be at module scope; use 'const'");
    case Tok::enable:
    case Tok::requires_:
    case Tok::diagnostic:
      program_.fail(next_->offset, "'{}' must come before all declarations", spell(next_->kind));
    default:
      expected("a declaration");
  }
  expect(Tok::semicolon);
  return id;
}

Decl Parser::named(DeclKind kind) {
  const uint32_t offset = next_->offset;
  return {.kind = kind, .name = expect_name(), .offset = offset};
}

DeclId Parser::value_declaration(ArenaRange attributes) {
  const Tok keyword = (next_++)->kind;
  ArenaRange template_args;
  if (keyword == Tok::var && accept(Tok::open_template)) {
    template_args = expression_list(Tok::close_template);
  }
  Decl decl = named(keyword == Tok::var        ? DeclKind::variable
                    : keyword == Tok::let      ? DeclKind::let
                    : keyword == Tok::override ? DeclKind::override
                                               : DeclKind::constant);
  decl.children = template_args;
  decl.attributes = attributes;
  if (accept(Tok::colon)) decl.type_expr = templated_name("a type");
  if (at(Tok::assign) || keyword == Tok::let || keyword == Tok::const_) {
    expect(Tok::assign);
    decl.init = expression();
  } else if (decl.type_expr == 0) {
    expected("':' and a type, or '=' and a value");
  }
  return add(decl);
}

DeclId Parser::assertion() {
  const uint32_t offset = (next_++)->offset;
  return add(Decl{.kind = DeclKind::assertion, .offset = offset, .init = expression()});
}

ArenaRange Parser::fields(DeclKind kind, Tok closer) {
  const bool members = kind == DeclKind::member;
  const uint32_t most = members ? limit::kMembers : limit::kParameters;
  const size_t start = open_lists_.size();
  while (!at(closer)) {
    const ArenaRange list =
        members ? attributes(kOnMember, "a member") : attributes(kOnParameter, "a parameter");
    Decl field = named(kind);
    field.attributes = list;
    expect(Tok::colon);
    field.type_expr = templated_name("a type");
    open_lists_.push_back(add(field));
    if (open_lists_.size() - start > most) {
      program_.fail(field.offset, "there are more {} than the limit of {}",
                    members ? "members" : "parameters", most);
    }
    if (!accept(Tok::comma)) break;
  }
  if (!accept(closer)) expected(fmt::format("',' or '{}'", spell(closer)));
  return finish_list(start);
}

DeclId Parser::structure() {
  ++next_;
  Decl decl = named(DeclKind::structure);
  expect(Tok::open_brace);
  const Scope outer = open_scope();
  decl.children = fields(DeclKind::member, Tok::close_brace);
  if (decl.children.count == 0) program_.fail(decl.offset, "a structure needs at least one member");
  for (const DeclId member : program_[decl.children]) bind(member);
  close_scope(outer);
  return add(decl);
}

DeclId Parser::function(ArenaRange list) {
  check_site(list, kOnFunction, "a function");
  ++next_;
  Decl decl = named(DeclKind::function);
  decl.attributes = list;
  expect(Tok::open_paren);
  const Scope outer = open_scope();
  decl.children = fields(DeclKind::parameter, Tok::close_paren);
  if (accept(Tok::arrow)) {
    decl.result_attributes = attributes(kOnParameter, "a result");
    decl.type_expr = templated_name("a type");
  }
  // The parameters are in scope in the body alone, and share its scope.
  for (const DeclId parameter : program_[decl.children]) bind(parameter);
  Stmt body = open_block();
  statements_into(body);
  expect(Tok::close_brace);
  close_scope(outer);
  decl.body = add(body);
  return add(decl);
}

}  // namespace shadergen::tool::wgsl
