#include "sanitize/decode/decoder.hpp"

// KHR_cooperative_matrix. Arithmetic on a matrix's elements is that of any other composite.
namespace shadergen::tool::sanitize {

// Each lane loads its own elements, or stores them if they are given.
Regs Decoder::move_matrix(const Pointer& start, const Type& matrix, Id layout, Id stride,
                          const Regs& stored) {
  const spirv::CooperativeMatrixLayout order{constant(layout)};
  if (order > spirv::CooperativeMatrixLayout::ColumnMajorKHR) {
    refuse("blocked layouts of cooperative matrices");
  }
  const Reg pitch = stride != 0 ? out_.resize(value(stride)[0], false) : out_.constant(0);
  Regs uniform = start.indices;
  uniform.insert(uniform.end(), {start.base, pitch});
  out_.step(Action::whole_subgroup, {}, uniform);

  const Type index_type;
  const Reg lane = subgroup_lane();
  const uint32_t elements = matrix.rows * matrix.columns;
  Regs loaded;
  for (uint32_t e = 0; e < matrix.count; ++e) {
    // Lanes beyond a small matrix load its last element again, and store nothing.
    Reg number = out_.op_with(Fn::add, lane, int64_t{e} * code_.subgroup_size);
    const bool has_spare_lanes = (e + 1) * code_.subgroup_size > elements;
    const Reg is_inside = out_.op_with(Fn::u_less, number, elements);
    if (has_spare_lanes) number = out_.op_with(Fn::u_min, number, elements - 1);
    Reg major = out_.op_with(Fn::u_divide, number, matrix.columns);
    Reg minor = out_.op_with(Fn::u_modulo, number, matrix.columns);
    if (order == spirv::CooperativeMatrixLayout::ColumnMajorKHR) std::swap(major, minor);
    Pointer at = start;
    add_index(at, {&index_type, {out_.op(Fn::multiply, major, pitch)}},
              {static_cast<int64_t>(start.type->bytes)});
    add_index(at, {&index_type, {minor}}, {matrix.number.bytes()});
    at.access.name = start.access.name + " + {} (matrix element {} from there)";
    at.type = matrix.element;
    if (stored.empty()) {
      loaded.push_back(load(at)[0]);
    } else if (has_spare_lanes) {
      const Label inside = out_.label();
      const Label after = out_.label();
      out_.branch(is_inside, inside, after);
      out_.place(inside);
      store(at, {stored.at(e)});
      out_.jump(after);
      out_.place(after);
    } else {
      store(at, {stored.at(e)});
    }
  }
  return loaded;
}

Regs Decoder::multiply_add(spirv::OpCooperativeMatrixMulAddKHR instruction) {
  using enum spirv::CooperativeMatrixOperands;
  const auto has = [&](spirv::CooperativeMatrixOperands flag) {
    return (spirv::word(instruction.cooperative_matrix_operands()) & spirv::word(flag)) != 0;
  };
  const Type& made = type(instruction.result_type());
  const bool saturates = has(SaturatingAccumulationKHR);
  Regs operands;
  const auto append = [&](Id id, bool is_signed) {
    const Number number = value(id).number();
    if (number.wide()) refuse("cooperative matrices of 64-bit numbers");
    for (const Reg reg : regs(id)) operands.push_back(out_.extend(number, reg, is_signed));
  };
  append(instruction.a(), has(MatrixASignedComponentsKHR));
  append(instruction.b(), has(MatrixBSignedComponentsKHR));
  append(instruction.c(), has(MatrixCSignedComponentsKHR));
  const std::span<Reg> sums = std::span(operands).last(made.count);
  const Regs addends(sums.begin(), sums.end());
  if (saturates) std::ranges::fill(sums, out_.constant(0));

  out_.step(Action::whole_subgroup, {}, {});
  code_.products.push_back(
      {made.rows, made.columns, type(instruction.a()).columns, made.number.is_float()});
  Regs result = out_.temporaries(made);
  out_.step(Action::multiply_add, result, operands, spirv::word(code_.products.size() - 1));
  for (size_t i = 0; i < result.size(); ++i) {
    if (saturates) {
      result[i] =
          saturating_add(made.number, result[i], addends[i], has(MatrixResultSignedComponentsKHR));
    }
    result[i] = out_.narrow(made.number, result[i]);
  }
  return result;
}

bool Decoder::lower_cooperative(Instruction instruction) {
  if (const auto loaded = instruction.as<spirv::OpCooperativeMatrixLoadKHR>()) {
    const Pointer from = pointer(loaded.pointer(), loaded.memory_operand(), loaded.parameters());
    define(instruction, move_matrix(from, type(loaded.result_type()), loaded.memory_layout(),
                                    loaded.stride(), {}));
  } else if (const auto stored = instruction.as<spirv::OpCooperativeMatrixStoreKHR>()) {
    const Pointer to = pointer(stored.pointer(), stored.memory_operand(), stored.parameters());
    move_matrix(to, type(stored.object()), stored.memory_layout(), stored.stride(),
                regs(stored.object()));
  } else if (const auto product = instruction.as<spirv::OpCooperativeMatrixMulAddKHR>()) {
    define(instruction, multiply_add(product));
  } else if (instruction.op() == Op::OpCooperativeMatrixLengthKHR) {
    define(instruction, {out_.constant(type(instruction.operands().front()).count)});
  } else {
    return false;
  }
  return true;
}

}  // namespace shadergen::tool::sanitize
