#pragma once

#include <string_view>
#include <vector>

#include "frontend/wgsl/ast/program.hpp"
#include "frontend/wgsl/parse/lexer.hpp"

namespace shadergen::tool::wgsl {

// What an attribute can stand before.
enum AttributeSite : uint8_t {
  kOnNothing = 0,
  kOnFunction = 1,
  kOnVariable = 2,
  kOnOverride = 4,
  kOnMember = 8,
  kOnParameter = 16,  // or a result
  kOnStatement = 32,
};

class Parser {
 public:
  explicit Parser(Program& program);
  void run();

 private:
  // Counts one level of recursion for as long as it lives.
  class Nested {
   public:
    Nested(const Parser& parser, uint32_t& depth, uint32_t limit, std::string_view what);
    ~Nested() { --depth_; }
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;

   private:
    uint32_t& depth_;
  };

  struct Shadowed {
    Symbol name;
    DeclId decl;
  };
  struct Scope {
    size_t shadowed;
    DeclId first_decl;
  };

  // declaration.cpp
  bool at(Tok kind) const { return next_->kind == kind; }
  bool accept(Tok kind) {
    if (!at(kind)) return false;
    ++next_;
    return true;
  }
  void expect(Tok kind) {
    if (!accept(kind)) expected(kind);
  }
  [[noreturn]] void expected(Tok kind) const;
  [[noreturn]] void expected(std::string_view what) const;
  Symbol expect_name(std::string_view what = "a name");
  // Lists nest, so each grows on a stack and moves to the Program when it is whole.
  ArenaRange finish_list(size_t start);
  Scope open_scope();
  void close_scope(Scope outer);
  void bind(DeclId id);
  DeclId add(const Decl& decl);
  void directives();
  DeclId global();
  Decl named(DeclKind kind);
  DeclId value_declaration(ArenaRange attributes);
  DeclId assertion();
  DeclId structure();
  DeclId function(ArenaRange attributes);
  ArenaRange fields(DeclKind kind, Tok closer);

  // attribute.cpp
  ArenaRange attributes();
  ArenaRange attributes(AttributeSite site, std::string_view what);
  void check_site(ArenaRange attributes, AttributeSite site, std::string_view what) const;
  Attribute attribute();
  Attribute diagnostic_control(uint32_t offset);
  void extension_names(bool enable);

  // statement.cpp
  StmtId add(const Stmt& stmt);
  Stmt open_control(StmtKind kind, ArenaRange attributes);
  StmtId close_control(Stmt stmt);
  Stmt open_block();
  void statements_into(Stmt& block);
  StmtId block();
  StmtId statement();
  StmtId simple_statement(bool may_declare);
  StmtId if_statement(ArenaRange attributes);
  StmtId switch_statement(ArenaRange attributes);
  StmtId case_clause();
  StmtId loop_statement(ArenaRange attributes);
  StmtId for_statement(ArenaRange attributes);

  // expression.cpp
  ExprId add(const Expr& expr);
  ExprId expression();
  ExprId binary(ExprId left, ExprId (Parser::*operand)());
  ExprId relational();
  ExprId relational_from(ExprId first);
  ExprId shift();
  ExprId shift_from(ExprId first);
  ExprId product();
  ExprId product_from(ExprId first);
  ExprId unary();
  ExprId primary();
  ExprId templated_name(std::string_view what);
  ArenaRange expression_list(Tok closer);

  Program& program_;
  Tokens lexed_;
  Token* next_;
  std::vector<uint32_t> open_lists_;
  std::vector<DeclId> locals_;  // by Symbol
  std::vector<Shadowed> shadowed_;
  DeclId scope_start_ = 0;
  uint32_t bracket_depth_ = 0;
  uint32_t brace_depth_ = 0;
  uint32_t else_depth_ = 0;
};

}  // namespace shadergen::tool::wgsl
