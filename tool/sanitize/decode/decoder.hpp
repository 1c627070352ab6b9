#pragma once

#include <functional>
#include <map>
#include <memory>
#include <unordered_map>

#include "sanitize/decode/emitter.hpp"
#include "spirv/module.hpp"

namespace shadergen::tool::sanitize {

// A pointer exists only while decoding, as the access that a load through it would be.
struct Pointer {
  const Type* type = nullptr;
  Access access;
  Reg base = 0;  // the view or the address
  Regs indices;
  Regs unclamped;  // what each index was before WGSL clamped it
  MatrixLayout matrix;
  uint32_t component_stride = 0;  // in a column of a row-major matrix
  bool to_descriptors = false;    // the next index selects one
  bool to_handle = false;         // an image or a sampler
  std::string unsupported;        // what it points to, if that is refused once it is used
};

struct Value {
  const Type* type = nullptr;
  Regs regs;
  std::shared_ptr<const Pointer> pointer;
  Regs unclamped;  // of an index that WGSL clamped

  Number number() const { return type->number; }
  // A scalar stands for a vector of itself.
  Reg operator[](size_t i) const { return regs.at(regs.size() == 1 ? 0 : i); }
};

// The operands of each start with a pointer, a scope and semantics.
bool is_atomic(spirv::Op op);

// Fills `code` from a module's entry point. Each file of this folder has one family of members.
class Decoder {
 public:
  Decoder(spirv::WordSpan words, const Specialization& specialization, Code& code);
  void run();

 private:
  using Id = spirv::Id;
  using Op = spirv::Op;
  using Instruction = spirv::Instruction;
  using Label = Emitter::Label;
  using Instructions = std::span<const Instruction>;

  struct Function {
    std::vector<Id> parameters;
    std::unordered_map<Id, Instructions> blocks;  // each from its label to its terminator
    std::vector<Id> order;
  };

  // One inlined call.
  struct Frame {
    const Function* function = nullptr;
    std::unordered_map<Id, Label> labels;
    std::unordered_map<Id, uint32_t> phis;  // the variable of each
    Id block = 0;
    uint32_t result = 0;       // the variable
    std::optional<Label> end;  // none for the entry point
  };

  // declarations.cpp
  [[noreturn]] void refuse(std::string_view what) const;
  [[noreturn]] void refuse(Instruction instruction) const;
  void visit(const Instruction& instruction);
  const Type& type(Id id) const;
  const Value& value(Id id) const;
  const Regs& regs(Id id) const;
  uint32_t constant(Id id) const;
  void define(Instruction instruction, Regs scalars);
  Id find_entry_point() const;
  void declare(Instruction instruction);
  void annotate_member(Instruction instruction);
  void declare_type(Instruction instruction);
  Number number_type(Instruction instruction) const;
  void declare_structure(Type& structure, spirv::OpTypeStruct declaration);
  bool declare_constant(Instruction instruction);
  void read_execution_modes(Id entry_point);

  // variables.cpp
  void declare_variable(spirv::OpVariable variable);
  Pointer local_variable(spirv::OpVariable variable, const Type& pointee);
  Pointer resource(spirv::OpVariable variable, const Type& pointee);
  Pointer input(spirv::OpVariable variable, const Type& pointee);
  Regs builtin(spirv::BuiltIn which);
  uint32_t table(Id constant, std::string name);

  // control.cpp
  const Function& function(Id id);
  void call(Id callee, Frame frame);
  void inline_call(spirv::OpFunctionCall instruction);
  void lower(Instruction instruction);
  bool lower_control(Instruction instruction, Frame& frame);
  Label edge(Frame& frame, Id target);
  uint32_t phi_variable(Frame& frame, Instruction phi);
  void lower_switch(spirv::OpSwitch instruction, Frame& frame);
  void lower_barrier(Instruction instruction);
  Reach reach(Id of) const;
  Synchronization synchronization(Id scope, Id semantics);

  // memory.cpp
  bool lower_memory(Instruction instruction);
  Pointer pointer(Id id) const;
  Pointer pointer(Id id, spirv::MemoryAccess flags, spirv::WordSpan parameters) const;
  void define_pointer(Instruction instruction, Pointer made);
  void descend(Pointer& at, const Value& index);
  void add_index(Pointer& at, const Value& index, Index shape);
  void select_descriptor(Pointer& at, const Value& index);
  Regs access_operands(const Pointer& at, std::string_view verb);
  uint32_t add_access(const Pointer& at, Use use, Access access);
  uint32_t accessor(Use use, Reach scope = Reach::invocation);
  Regs load(Pointer at);
  void store(const Pointer& at, const Regs& values);
  void lower_store(spirv::OpStore instruction);
  bool lower_atomic(Instruction instruction);

  // composite.cpp
  bool lower_composite(Instruction instruction);
  Regs undefined(const Type& of);
  Regs dynamic_component(Instruction instruction);
  Regs repack(const Value& from, const Type& to);

  // arithmetic.cpp
  bool lower_arithmetic(Instruction instruction);
  Reg scalar_arithmetic(Instruction instruction, size_t i);
  Reg divide(Op op, Number number, Reg a, Reg b);
  Reg bit_field(Instruction instruction, size_t i);
  Reg convert(Instruction instruction, size_t i);
  Reg float_to_integer(Reg real, Number to, bool is_signed);
  Regs wide_arithmetic(Instruction instruction);
  Reg integer_dot(Instruction instruction);
  Reg saturating_add(Number number, Reg a, Reg b, bool is_signed);
  Reg dot(const Regs& a, const Regs& b);
  Regs matrix_arithmetic(Instruction instruction);
  Reg absolute(Reg real);

  // extended.cpp
  void lower_extended(spirv::OpExtInst instruction);
  Reg scalar_extended(spirv::GLSLstd450 which, spirv::WordSpan arguments, size_t i);
  Regs geometric(spirv::GLSLstd450 which, spirv::WordSpan arguments);
  Regs packing(spirv::GLSLstd450 which, const Value& from, const Type& to);
  Regs split_float(spirv::GLSLstd450 which, spirv::WordSpan arguments);
  Reg determinant(const Regs& matrix, size_t size);
  Reg cofactor(const Regs& matrix, size_t size, size_t column, size_t row);

  // images.cpp
  bool lower_image(Instruction instruction);
  spirv::OpTypeImage image_type(const Type& of) const;
  Regs texel_operands(Id image, Reg view, Id coordinate, spirv::ImageOperands given,
                      spirv::WordSpan parameters);
  Regs image_size(const Value& image, Reg level);
  Regs sample(Instruction instruction);

  // subgroups.cpp
  bool lower_subgroup(Instruction instruction);
  Reg subgroup_lane() { return out_.op_with(Fn::u_modulo, kLaneRegister, code_.subgroup_size); }
  Reg reduce(Fn fn, Reg operand, uint64_t identity, Reduction how = {});
  Reg first_active_lane() { return reduce(Fn::u_min, subgroup_lane(), UINT32_MAX); }
  Regs lanes_below(Reg limit);
  Regs reduction(spirv::OpGroupNonUniformIAdd instruction);
  Reg shuffle_source(Instruction instruction);
  Regs ballot(Instruction instruction);

  // matrices.cpp
  bool lower_cooperative(Instruction instruction);
  Regs move_matrix(const Pointer& start, const Type& matrix, Id layout, Id stride,
                   const Regs& stored);
  Regs multiply_add(spirv::OpCooperativeMatrixMulAddKHR instruction);

  const spirv::Module module_;
  const Specialization& specialization_;
  Code& code_;
  Emitter out_;
  std::vector<Value> values_;  // by id; a type has only `type`
  std::unordered_map<Id, std::vector<Member>> members_;
  std::unordered_map<Id, Function> functions_;
  std::unordered_map<Id, uint32_t> tables_;
  std::map<std::pair<uint32_t, Use>, uint32_t> accessors_;
  // The local array that was just given a constant, and whose loads may come from its table.
  struct {
    uint32_t variable = 0;
    uint32_t table = 0;
    size_t block = 0;
  } copied_table_;
  std::optional<uint32_t> shared_blocks_;  // the one resource that explicit layouts all alias
  uint32_t depth_ = 0;
};

}  // namespace shadergen::tool::sanitize
