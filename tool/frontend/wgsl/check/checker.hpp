#pragma once

#include <optional>
#include <set>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/scoped_assignment.hpp"
#include "frontend/wgsl/ast/builtins.hpp"
#include "frontend/wgsl/ast/program.hpp"
#include "frontend/wgsl/check/evaluator.hpp"

namespace shadergen::tool::wgsl {

class Checker {
 public:
  explicit Checker(Program& program)
      : program_(program), types_(program.types), evaluator_(program) {}
  void run();

 private:
  // The severities that diagnostic filters have set.
  struct Filters {
    FilterSeverity derivative = FilterSeverity::error;
    FilterSeverity subgroup = FilterSeverity::error;
  };

  // Where `break` and `continue` stand.
  struct Flow {
    bool may_break = false;
    bool may_continue = false;
    bool may_return = true;
    StmtId final_statement = 0;  // of the `continuing` block, where `break if` belongs
  };

  struct Loop {
    uint32_t first_continue = UINT32_MAX;  // offsets
    uint32_t continuing = 0;
  };

  // What an entry point takes or gives.
  struct StageInterface {
    Stage stage;
    bool output;
    std::vector<const BuiltinValue*> builtins;
    std::set<int64_t> locations;
  };

  // declaration.cpp
  void declaration(Decl& decl);
  const Type* initialised_type(Decl& decl, Phase latest);
  void override_declaration(Decl& decl);
  void variable(Decl& decl);
  void structure(Decl& decl);
  void function(Decl& decl);
  void assign_override_ids();
  std::optional<uint32_t> number_of(ArenaRange attributes, Attr kind, int64_t least);
  uint32_t attribute_number(Expr& argument, int64_t least);
  Filters filtered(ArenaRange attributes);

  // type.cpp
  const Type* type(ExprId id);
  bool names_type(const Expr& name) const;
  void expect_template_arguments(const Expr& name, uint32_t least, uint32_t most) const;
  uint16_t enumerant(ExprId id, SymbolKind meaning, std::string_view what) const;
  std::pair<AddressSpace, Access> space_and_access(ExprId space, ExprId access) const;
  const Type* array_type(const Expr& name);
  const Type* buffer_type(const Expr& name);
  const Type* sized_array(const Type* element, ExprId count_id);
  const Type* array_of(const Type* element, uint32_t count, uint32_t offset);
  const Type* texture_type(const Expr& name, const TextureKind& kind);
  const Type* within_limits(const Type* type, uint32_t offset) const;
  void check_storable(const Type* type, AddressSpace space, uint32_t offset) const;
  void check_viewable(const Type* type, AddressSpace space, uint32_t offset) const;
  void check_array_lengths(const Type* type, uint32_t offset) const;
  void require(bool enabled, std::string_view extension, uint32_t offset) const;
  [[noreturn]] void misused(const Expr& name, std::string_view wanted) const;

  // expression.cpp
  Expr& expression(ExprId id);  // may be a reference, or a call without a result
  Expr& value(ExprId id);
  Expr& value_of(ExprId id, const Type* wanted);
  void load(Expr& expr);
  void convert(Expr& expr, const Type* to);
  void make_concrete(Expr& expr) { convert(expr, types_.concrete(expr.type)); }
  const Type* common_type(std::span<const ExprId> ids) const;
  void require_phase(const Expr& expr, Phase latest, std::string_view what) const;
  int64_t integer(const Expr& expr, uint32_t component = 0) const;
  void name(Expr& expr);
  void view_part(Expr& expr, const Expr& base);
  void index(Expr& expr);
  void member(Expr& expr);
  void swizzle(Expr& expr, Expr& base, const Type* vector);

  // operator.cpp
  void unary(Expr& expr);
  void pointer_operator(Expr& expr);
  void binary(Expr& expr);
  const Type* operation(Tok op, Expr& left, Expr& right, uint32_t offset);

  // call.cpp
  void call(Expr& expr);
  void user_call(Expr& expr, const Decl& callee);
  void builtin_call(Expr& expr, uint32_t first_overload);
  void bitcast(Expr& expr);
  void buffer_view(Expr& expr);
  void reach_into(const Expr& pointer, uint64_t bytes, uint32_t offset);
  void check_constant_arguments(const Expr& expr, const Signature& signature);
  void check_argument_relations(const Expr& expr);
  void construct(Expr& expr);
  const Type* inferred_type(const Expr& expr, Predeclared generator);
  bool convert_components(const Expr& expr);
  std::vector<Value> argument_values(const Expr& expr) const;
  [[noreturn]] void no_overload(const Expr& expr, std::string_view callee) const;

  // statement.cpp
  uint8_t statement(StmtId id);  // returns its behaviour
  uint8_t block(const Stmt& stmt);
  void update(const Stmt& stmt);
  void call_statement(const Stmt& stmt);
  void return_statement(const Stmt& stmt);
  uint8_t switch_statement(const Stmt& stmt);
  void case_selectors(const Stmt& stmt);
  uint8_t loop(const Stmt& stmt);

  // entry.cpp
  void stage_attributes(Decl& function);
  const BuiltinValue* interface_attributes(ArenaRange attributes, const Type* type);
  void interpolation(const Attribute& attribute) const;
  void check_locations(const Decl& structure) const;
  int64_t checked_number(ArenaRange attributes, Attr kind) const;
  void add_to_interface(StageInterface& interface, ArenaRange attributes, const Type* type,
                        uint32_t offset);
  uint32_t subgroup_size(const Decl& entry);
  void entry_point(DeclId id);
  std::vector<DeclId> reached_from(DeclId id) const;
  void check_stage_of(const Decl& used, const Decl& entry) const;

  Program& program_;
  Types& types_;
  Evaluator evaluator_;
  Decl* function_ = nullptr;
  uint32_t local_variables_ = 0;
  uint32_t global_variables_ = 0;
  Filters filters_;
  Flow flow_;
  std::vector<Loop> loops_;
  std::unordered_map<const Type*, std::unordered_map<std::string_view, uint32_t>> member_indices_;
  size_t reached_expressions_ = 0;  // summed over the entry points
};

}  // namespace shadergen::tool::wgsl
