#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/diagnostic.hpp"
#include "frontend/wgsl/ast/constants.hpp"
#include "frontend/wgsl/ast/symbols.hpp"
#include "frontend/wgsl/ast/token.hpp"
#include "frontend/wgsl/ast/types.hpp"

// The program's tree. The parser builds it and the checker fills in the fields marked as its own.
namespace shadergen::tool::wgsl {

// Indices into the Program's arenas. 0 is none.
using ExprId = uint32_t;
using StmtId = uint32_t;
using DeclId = uint32_t;

// A run in one of the Program's arenas.
struct ArenaRange {
  uint32_t first = 0;
  uint32_t count = 0;
};

enum class FilterSeverity : uint8_t { off, info, warning, error };

// When an expression's value is known.
enum class Phase : uint8_t { constant, pipeline, runtime };

enum class ExprKind : uint8_t {
  literal,
  name,       // name<args>
  unary,      // op left
  binary,     // left op right
  index,      // left[right]
  member,     // left.name; the checker leaves this kind to a member or a single component
  swizzle,    //
  call,       // left(args); the checker leaves this kind to a call of the program's own function
  builtin,    //
  construct,  //
};

struct Expr {
  ExprKind kind = ExprKind::literal;
  Tok op = Tok::end;
  uint16_t depth = 1;
  uint32_t offset = 0;
  ExprId left = 0;
  ExprId right = 0;
  Symbol name = 0;
  DeclId decl = 0;  // what a name refers to, unless it is predeclared
  ArenaRange args;

  // The checker's.
  const Type* type = nullptr;  // of a reference, what it stores
  uint32_t at = 0;             // in Constants
  uint32_t selector = 0;       // a member's index; a swizzle's, two bits each; an overload's
  DeclId root = 0;             // the variable or parameter behind a reference or pointer
  Phase phase = Phase::constant;
  AddressSpace space = AddressSpace::none;  // none unless it is a reference
  Access access = Access::none;
  bool partial = false;  // views a part of its root
  bool read = false;     // the memory it views is
  bool written = false;  //
  FilterSeverity severity =
      FilterSeverity::error;  // of a builtin's call in non-uniform control flow

  bool is_reference() const { return space != AddressSpace::none; }
  bool is_constant() const { return phase == Phase::constant; }
  Value value() const { return {type, at}; }
};

enum class Attr : uint8_t {
  align,
  binding,
  blend_src,
  builtin,
  compute,
  diagnostic,
  fragment,
  group,
  id,
  interpolate,
  invariant,
  location,
  must_use,
  size,
  subgroup_size,
  vertex,
  workgroup_size,
};

struct Attribute {
  Attr kind = Attr::align;
  FilterSeverity level = FilterSeverity::error;  // diagnostic
  uint32_t offset = 0;
  ArenaRange args;
  Symbol words[2] = {};  // the arguments of builtin and interpolate; a diagnostic's rule
};

// The ways in which control can leave a statement.
enum Behaviour : uint8_t { kNext = 1, kReturn = 2, kBreak = 4, kContinue = 8 };

enum class StmtKind : uint8_t {
  block,      // { children }
  declare,    // decl, which may be a const_assert
  assign,     // target = expr, or target op= expr
  increment,  // target++, target--
  evaluate,   // _ = expr
  call,       // expr
  if_,        // if expr body else other
  switch_,    // switch expr body, whose children are the cases
  case_,      // case children: body, where a selector of 0 is `default`
  loop,       // init; while expr { body continuing other }: for, while and loop alike
  break_,
  break_if,
  continue_,
  return_,
  discard,
};

struct Stmt {
  StmtKind kind = StmtKind::block;
  Tok op = Tok::end;
  uint8_t behaviour = kNext;  // the checker's
  uint32_t offset = 0;
  ExprId target = 0;
  ExprId expr = 0;
  DeclId decl = 0;
  StmtId init = 0;
  StmtId body = 0;
  StmtId other = 0;
  ArenaRange children;
  ArenaRange attributes;
  ArenaRange exprs;  // every expression within an if, switch or loop

  bool falls_through() const { return (behaviour & kNext) != 0; }
};

enum class DeclKind : uint8_t {
  constant,
  override,
  variable,
  let,
  parameter,
  member,
  function,
  structure,
  alias,
  assertion,
};

enum class Stage : uint8_t { none, compute, vertex, fragment };

struct BuiltinValue;

struct Decl {
  DeclKind kind = DeclKind::constant;
  bool global = false;
  Symbol name = 0;
  uint32_t offset = 0;
  ExprId type_expr = 0;  // for a function, of its result
  ExprId init = 0;
  StmtId body = 0;
  ArenaRange children;  // parameters, members, or the template arguments of `var`
  ArenaRange attributes;
  ArenaRange result_attributes;
  ArenaRange exprs;  // every expression within a module-scope declaration

  // The checker's.
  const Type* type = nullptr;
  const BuiltinValue* builtin = nullptr;
  uint32_t at = 0;            // a const's value
  uint32_t group = 0;         //
  uint32_t binding = 0;       // for an override, its id
  uint32_t discard = 0;       // the offset of a function's `discard`
  uint32_t inlined = 0;       // a function's expressions, with those of its calls
  uint32_t viewed_bytes = 0;  // of the buffer that a parameter points to
  AddressSpace space = AddressSpace::none;
  Access access = Access::none;
  Stage stage = Stage::none;
  bool indexed = false;  // a let or parameter that holds an array or matrix indexed at run time

  // What a kernel may do with a buffer or a storage texture; none for other variables.
  Access resource_access() const { return space == AddressSpace::storage ? access : type->access; }
};

struct CheckedEntryPoint {
  DeclId function = 0;
  std::vector<DeclId> uses;  // the module-scope declarations it reaches, each after what it needs
  uint32_t subgroup_size = 0;
};

struct Extensions {
  bool f16 = false;
  bool subgroups = false;
  bool subgroup_size_control = false;
  bool clip_distances = false;
  bool dual_source_blending = false;
  bool primitive_index = false;
};

struct Program {
  explicit Program(const Source& text) : source(text) {}
  // Its nodes point into its own `types`, so it cannot be copied.
  Program(Program&&) = default;

  const Source& source;
  Symbols symbols = Symbols::language();
  std::vector<Expr> exprs{1};
  std::vector<Stmt> stmts{1};
  std::vector<Decl> decls{1};
  std::vector<Attribute> attributes;
  std::vector<uint32_t> lists;
  std::vector<DeclId> globals;  // in source order
  ArenaRange directives;        // the attributes that `diagnostic` directives stand for
  Extensions enabled;
  Types types;
  Constants constants;
  Diagnostics diagnostics;

  std::vector<DeclId> ordered;             // the globals, each after those that it names
  std::vector<CheckedEntryPoint> entries;  // in source order

  std::span<const uint32_t> operator[](ArenaRange list) const {
    return std::span{lists}.subspan(list.first, list.count);
  }
  std::span<const Expr> exprs_in(ArenaRange list) const {
    return std::span{exprs}.subspan(list.first, list.count);
  }
  std::span<const Attribute> attributes_in(ArenaRange list) const {
    return std::span{attributes}.subspan(list.first, list.count);
  }
  const Attribute* find(ArenaRange list, Attr kind) const;
  const Expr& argument(const Expr& call, uint32_t i) const { return exprs[(*this)[call.args][i]]; }
  std::string_view name(const Decl& decl) const { return symbols[decl.name]; }

  template <typename... Args>
  [[noreturn]] void fail(uint32_t offset, fmt::format_string<const Args&...> format,
                         const Args&... args) const {
    vfail(offset, format, fmt::make_format_args(args...));
  }
  [[noreturn]] void vfail(uint32_t offset, fmt::string_view format, fmt::format_args args) const;

  struct Message {
    uint32_t offset;
    std::string text;
  };
  [[noreturn]] void fail_with(const Message& error, const std::vector<Message>& notes) const;
  [[noreturn]] void fail_declared_twice(DeclId first, DeclId second) const;
  // Adds a warning or a notice.
  void report(Severity severity, const Message& message, const std::vector<Message>& notes = {});
};

}  // namespace shadergen::tool::wgsl
