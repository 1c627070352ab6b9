#pragma once

#include <array>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "base/scoped_assignment.hpp"
#include "frontend/wgsl/ast/builtins.hpp"
#include "frontend/wgsl/ast/program.hpp"
#include "frontend/wgsl/lower/lower.hpp"
#include "spirv/builder.hpp"

namespace shadergen::tool::wgsl {

using spirv::GLSLstd450;
using spirv::Id;
using spirv::Label;
using spirv::word;
using spirv::WordSpan;

// A SPIR-V value with its WGSL type.
struct Operand {
  Id id = 0;
  const Type* type = nullptr;

  operator Id() const { return id; }
};

// A variable, or a part of one: what a reference, pointer, texture or sampler stands for. SPIR-V
// cannot pass or keep pointers into a variable, so they exist only at compile time and become an
// access chain where used.
struct LValue {
  struct Step {
    uint32_t index;  // a number if `known`, else the id of a u32 that is in bounds
    bool known;
  };

  Id variable = 0;
  AddressSpace space = AddressSpace::function;
  const Type* root = nullptr;  // the variable's
  const Type* type = root;
  std::vector<Step> steps;

  // If the variable is a `buffer`, this is its type, and `root` views `size` bytes from `start` on.
  const Type* buffer = nullptr;
  Id start = 0;
  Id size = 0;

  bool is_laid_out() const { return is_host_visible(space) || buffer != nullptr; }
  void descend(Step step) {
    type = type->part(step.known ? step.index : 0);
    steps.push_back(step);
  }
  LValue part(Step step) const {
    LValue inner = *this;
    inner.descend(step);
    return inner;
  }
};

// Vulkan wants offsets and strides on the types in buffers and forbids them elsewhere, so an array
// or structure has a SPIR-V type for each layout.
enum class Layout : uint8_t { none, storage, uniform };

constexpr Layout layout_of(AddressSpace space) {
  if (space == AddressSpace::uniform) return Layout::uniform;
  return is_host_visible(space) ? Layout::storage : Layout::none;
}

// Core Vulkan 1.1 puts a uniform matrix's columns 16 bytes apart. Where WGSL puts them closer, each
// column is a member of the enclosing structure.
inline bool is_split(const Type* type, Layout layout) {
  return layout == Layout::uniform && type->is(TypeKind::matrix) && type->stride() % 16 != 0;
}

spirv::StorageClass storage_class(AddressSpace space);

// Lowers one checked entry point, and all that it calls, to a SPIR-V module.
class Lowerer {
 public:
  // What the entry points of a program share.
  struct SharedState {
    const Program& program;
    const Options& options;
    std::vector<uint32_t> line_starts;  // if the options ask for lines
    std::vector<Id> values;             // by declaration: a let's, parameter's or override's
    uint32_t instructions = 0;          // in the modules so far
  };

  Lowerer(SharedState& shared, const CheckedEntryPoint& entry);
  EntryPoint run();

 private:
  // A function is written once for each combination of variables and struct members that its
  // pointer parameters point into.
  struct Instance {
    Id id;
    DeclId function;
    std::vector<LValue> lvalues;
  };

  // A call of a texture builtin, its arguments by role.
  struct TextureCall;

  // An input or an output of a vertex or fragment shader.
  struct StageVariable {
    Id id = 0;
    Id held = 0;  // its SPIR-V type
    const Type* type = nullptr;
    bool is_mask = false;  // SPIR-V's sample mask is an array
  };

  Stage stage() const { return program_.decls[entry_.function].stage; }

  // module.cpp
  void global_variable(DeclId id);
  Id declare_variable(Id pointee, spirv::StorageClass storage, Id initializer = 0);
  void main_function();
  void initialise(DeclId id);
  void zero_workgroup_memory();
  void zero(const LValue& lvalue, Operand invocation, Operand invocations);
  Operand input(spirv::BuiltIn builtin, const Type* type);
  Operand entry_argument(const Decl& parameter);
  Operand call(const Expr& expr);
  void function(Instance& instance);
  void function_body(const Decl& function);
  void check_size() const;

  // stage.cpp
  StageVariable stage_variable(std::string_view name, ArenaRange attributes, const Type* of,
                               bool is_output);
  void mark_builtin(Id variable, const Attribute& attribute, bool is_output);
  void interpolate(Id variable, const Attribute& how);
  Operand stage_input(const Decl& input);
  void declare_outputs();
  void store_outputs(Operand result);
  bool needs_helper_invocations() const;
  void discard();
  void kill_function();

  // override.cpp
  void override_declaration(DeclId id);
  Id spec_constant(const Decl& decl, const Type* of, uint32_t bits);
  Operand given_or_default(const Decl& decl, Id given);
  const Expr* device_only_part(const Expr& expr) const;
  Operand selected_part(const Expr& access);
  Operand size_constant(ExprId id);
  std::vector<uint32_t> declare_workgroup_size();

  // types.cpp
  Id type(const Type* of, Layout layout = Layout::none);
  Id declare_type(const Type* of, Layout layout);
  Id array_type(const Type* array, Layout layout);
  Id structure_type(std::string_view name, std::span<const Member> members, Layout layout);
  Id image_type(const Type* texture);
  Id pointer_type(Id pointee, spirv::StorageClass storage);
  Operand length_of(const Type* fixed_size);
  Operand constant(Value value);
  // A constant with these bits, or this value, in every component.
  Operand from_word(const Type* of, uint32_t bits);
  Operand number(const Type* of, double value);
  Operand u32(uint32_t value) { return from_word(numeric(Scalar::u32), value); }
  // The bits of a constant integer or bool.
  uint32_t constant_bits(const Expr& expr) const {
    return word(program_.constants.component(expr.value()).integer);
  }

  // memory.cpp
  LValue lvalue(ExprId id);
  LValue select_part(LValue whole, const Expr& access);
  Operand clamped(Operand index, const LValue& whole);
  Operand bounded(Operand index, Operand count);
  Operand at_most(Operand index, Operand last);
  Operand runtime_length(const LValue& array);
  LValue local(const Type* of);
  LValue spill(Operand value);  // stores it in a new local variable
  LValue addressable(ExprId id);
  Id address(const LValue& lvalue);
  uint32_t member_slot(const Type* structure, uint32_t index, Layout layout);
  Operand load(const LValue& lvalue);
  Operand load_through_split(const LValue& lvalue, size_t depth);
  void store(const LValue& lvalue, Operand value);
  void copy(const LValue& to, const LValue& from);

  // view.cpp
  LValue whole_buffer(LValue variable);
  LValue view(const Expr& call);
  Operand view_length(const LValue& array);
  LValue cell(const LValue& scalar, uint32_t index);
  Operand load_cells(const LValue& lvalue);
  void store_cells(const LValue& lvalue, Operand value);

  // expression.cpp
  Operand op(spirv::Op code, const Type* result, WordSpan operands);
  Operand componentwise(spirv::Op code, const Type* result,
                        std::initializer_list<Operand> operands);
  Operand glsl(GLSLstd450 code, const Type* result, WordSpan operands);
  Operand value(ExprId id);
  Operand name(const Expr& expr);
  Operand component(const Expr& expr);
  Operand swizzle(const Expr& expr);
  Operand construct(const Expr& expr);
  Operand extract(Operand whole, uint32_t index);
  Operand compose(const Type* result, const std::function<Id(uint32_t)>& part);
  Operand splat(Operand value, uint32_t width);
  Operand reinterpret(Operand value, const Type* to);
  Operand as_unsigned(Operand value);
  Operand convert(Operand value, Scalar to);
  Operand choose(Operand condition, Operand if_true, Operand if_false);

  // operator.cpp
  Operand unary(const Expr& expr);
  Operand short_circuit(const Expr& expr);
  Operand binary(Tok token, Operand left, ExprId right);
  Operand apply(Tok token, Operand left, Operand right);
  Operand matrix_operation(Tok token, Operand left, Operand right);
  Operand safe_divisor(Operand dividend, Operand divisor);

  // builtin.cpp
  Operand builtin(const Expr& expr);
  Operand single_instruction(const Expr& expr, WordSpan operands);
  Operand lowered_builtin(const Expr& expr, std::span<const Operand> args);
  Operand integer_builtin(const Expr& expr, std::span<const Operand> args);
  Operand minimum(Operand a, Operand b);
  Operand maximum(Operand a, Operand b);
  Operand reduce(Tok token, Operand vector);
  Operand u32_vector(WordSpan numbers);
  Operand unpack_bytes(Operand packed, Scalar scalar);
  Operand atomic(const Expr& expr);
  Operand subgroup(const Expr& expr, std::span<const Operand> args);
  void barrier(spirv::MemorySemantics memory);

  // texture.cpp
  Operand texture_builtin(const Expr& expr);
  Operand texture_query(spirv::Op code, Operand texture);
  Operand texture_level(const TextureCall& call);
  Operand texture_extent(Operand texture, Operand level);
  Operand texel_address(const TextureCall& call);
  Operand texture_load(const TextureCall& call);
  void texture_store(const TextureCall& call);
  Operand texture_sample(const Overload& overload, const TextureCall& call);
  Operand first_components(Operand vector, uint32_t count);

  // statement.cpp
  void statement(StmtId id);
  void mark_line(uint32_t offset);
  void declaration(DeclId id);
  void bind(DeclId id, Operand value);
  void assignment(const Stmt& stmt);
  void if_statement(const Stmt& stmt);
  void switch_statement(const Stmt& stmt);
  void loop_statement(const Stmt& stmt);
  using Code = std::function<void()>;
  void if_then(Operand condition, const Code& then, const Code& otherwise = {});
  void loop(const Code& body, const Code& continuing);
  void leave_unless(Operand condition);
  void counted_loop(Operand first, Operand end, Operand step,
                    const std::function<void(Operand)>& body);

  SharedState& shared_;
  const Program& program_;
  const CheckedEntryPoint& entry_;
  spirv::Builder out_;
  SourceFacts facts_{.unsized_arrays_need_element = true, .array_lengths_raised_to_one = true};
  Id main_ = 0;
  Id file_ = 0;
  uint32_t offset_ = 0;  // of what is being written

  std::vector<std::array<Id, 3>> types_;                // by type and layout
  std::unordered_map<uint64_t, Id> pointer_types_;      // by pointee and storage class
  std::unordered_map<uint64_t, Id> uniform_constants_;  // by type and bits
  std::unordered_map<uint64_t, Id> constants_;          // by type and start in the pool
  std::unordered_map<Id, Id> tables_;                   // the variables that hold constants
  std::unordered_map<const Type*, Operand> lengths_;    // of arrays sized by an override
  std::unordered_map<const Type*, std::vector<uint32_t>> member_slots_;
  std::unordered_map<DeclId, LValue> lvalues_;
  std::map<spirv::BuiltIn, Id> inputs_;
  std::vector<Id> stage_variables_;
  std::vector<StageVariable> outputs_;  // while the entry point's own body is being written
  std::optional<bool> demotes_;         // whether `discard` leaves a helper invocation
  Id kill_ = 0;                         // the function that `discard` calls otherwise
  std::array<Operand, 3> workgroup_size_;
  uint32_t variables_ = 0;      // at module scope
  uint32_t fenced_memory_ = 0;  // that barriers have named, as MemorySemantics
  bool specialising_ = false;   // instructions become specialisation constants

  std::map<std::vector<uint32_t>, Id> instances_;
  std::deque<Instance> unwritten_;
  Label* break_ = nullptr;
  Label* continue_ = nullptr;
  Label* repeat_ = nullptr;  // where `break if` goes when its condition is false
};

}  // namespace shadergen::tool::wgsl
