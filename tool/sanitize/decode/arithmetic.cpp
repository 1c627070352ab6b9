#include <bit>
#include <cmath>

#include "sanitize/decode/decoder.hpp"

namespace shadergen::tool::sanitize {
namespace {

// An instruction that is one operation on each pair of components.
struct BinaryRow {
  enum Flags : uint8_t { plain = 0, is_signed = 1, swapped = 2, negated = 4, narrows = 8 };

  Fn fn;
  unsigned flags = plain;
};

const std::map<spirv::Op, BinaryRow>& binary_rows() {
  using enum spirv::Op;
  using enum BinaryRow::Flags;
  static const std::map<spirv::Op, BinaryRow> rows = {
      {OpIAdd, {Fn::add, narrows}},
      {OpISub, {Fn::subtract, narrows}},
      {OpIMul, {Fn::multiply, narrows}},
      {OpFAdd, {Fn::f_add, narrows}},
      {OpFSub, {Fn::f_subtract, narrows}},
      {OpFMul, {Fn::f_multiply, narrows}},
      {OpFDiv, {Fn::f_divide, narrows}},
      {OpFRem, {Fn::f_remainder}},
      {OpVectorTimesScalar, {Fn::f_multiply, narrows}},
      {OpBitwiseAnd, {Fn::bit_and}},
      {OpBitwiseOr, {Fn::bit_or}},
      {OpBitwiseXor, {Fn::bit_xor}},
      {OpLogicalAnd, {Fn::bit_and}},
      {OpLogicalOr, {Fn::bit_or}},
      {OpLogicalEqual, {Fn::equal}},
      {OpLogicalNotEqual, {Fn::not_equal}},
      {OpIEqual, {Fn::equal}},
      {OpINotEqual, {Fn::not_equal}},
      {OpULessThan, {Fn::u_less}},
      {OpUGreaterThan, {Fn::u_less, swapped}},
      {OpULessThanEqual, {Fn::u_less_equal}},
      {OpUGreaterThanEqual, {Fn::u_less_equal, swapped}},
      {OpSLessThan, {Fn::s_less, is_signed}},
      {OpSGreaterThan, {Fn::s_less, is_signed | swapped}},
      {OpSLessThanEqual, {Fn::s_less_equal, is_signed}},
      {OpSGreaterThanEqual, {Fn::s_less_equal, is_signed | swapped}},
      {OpFOrdEqual, {Fn::f_equal}},
      {OpFUnordEqual, {Fn::f_differs, negated}},
      {OpFOrdNotEqual, {Fn::f_differs}},
      {OpFUnordNotEqual, {Fn::f_equal, negated}},
      {OpFOrdLessThan, {Fn::f_less}},
      {OpFUnordLessThan, {Fn::f_less_equal, swapped | negated}},
      {OpFOrdGreaterThan, {Fn::f_less, swapped}},
      {OpFUnordGreaterThan, {Fn::f_less_equal, negated}},
      {OpFOrdLessThanEqual, {Fn::f_less_equal}},
      {OpFUnordLessThanEqual, {Fn::f_less, swapped | negated}},
      {OpFOrdGreaterThanEqual, {Fn::f_less_equal, swapped}},
      {OpFUnordGreaterThanEqual, {Fn::f_less, negated}}};
  return rows;
}

}  // namespace

Reg Decoder::absolute(Reg real) {
  return out_.op_with(Fn::bit_and, real, out_.is_wide(real) ? INT64_MAX : INT32_MAX);
}

Reg Decoder::dot(const Regs& a, const Regs& b) {
  Reg sum = out_.op(Fn::f_multiply, a.at(0), b.at(0));
  for (size_t i = 1; i < a.size(); ++i) {
    sum = out_.op(Fn::f_add, sum, out_.op(Fn::f_multiply, a[i], b.at(i)));
  }
  return sum;
}

Reg Decoder::divide(Op op, Number number, Reg a, Reg b) {
  const bool is_signed = op != Op::OpUDiv && op != Op::OpUMod;
  const Reg by_zero = out_.op_with(Fn::equal, b, 0);
  a = out_.extend(number, a, is_signed);
  b = out_.extend(number, b, is_signed);
  Reg result = 0;
  if (!is_signed) {
    result = out_.op(op == Op::OpUDiv ? Fn::u_divide : Fn::u_modulo, a, b);
  } else if (op == Op::OpSDiv) {
    const Reg lowest = out_.constant(~(number.mask() >> 1), number.wide());
    const Reg overflows =
        out_.op(Fn::bit_and, out_.op_with(Fn::equal, b, -1), out_.op(Fn::equal, a, lowest));
    result = out_.poison(out_.op(Fn::s_divide, a, b), overflows, "divides {} by -1", a);
  } else {
    result = out_.op(Fn::s_remainder, a, b);
    if (op == Op::OpSMod) {
      const Reg unlike = out_.op_with(Fn::s_less, out_.op(Fn::bit_xor, result, b), 0);
      const Reg wraps = out_.op(Fn::bit_and, unlike, out_.op_with(Fn::not_equal, result, 0));
      result = out_.op(Fn::select, wraps, out_.op(Fn::add, result, b), result);
    }
    const Reg smaller = out_.op(Fn::s_min, a, b);
    result = out_.poison(result, out_.op_with(Fn::s_less, smaller, 0),
                         "takes a remainder with the negative operand {}", smaller);
  }
  return out_.poison(out_.narrow(number, result), by_zero, "divides by zero");
}

Reg Decoder::bit_field(Instruction instruction, size_t i) {
  const spirv::WordSpan words = instruction.operands();
  const bool inserts = instruction.op() == Op::OpBitFieldInsert;
  const Number number = value(words[0]).number();
  const Reg base = value(words[0])[i];
  const Reg offset = out_.resize(value(words[inserts ? 2 : 1])[0], number.wide());
  const Reg count = out_.resize(value(words[inserts ? 3 : 2])[0], number.wide());
  const Reg held = out_.integer(base, number.wide() ? 64 : 32);
  const Reg spare = out_.op(Fn::subtract, held, count);
  const Reg is_empty = out_.op_with(Fn::equal, count, 0);
  const Reg zero = out_.integer(base, 0);
  const Reg mask = out_.op(Fn::select, is_empty, zero,
                           out_.op(Fn::u_shift_right, out_.integer(base, -1), spare));
  Reg result = out_.op(Fn::bit_and, out_.op(Fn::u_shift_right, base, offset), mask);
  if (inserts) {
    const Reg field = out_.op(Fn::shift_left, mask, offset);
    const Reg rest = out_.op(Fn::bit_and, base, out_.op_with(Fn::bit_xor, field, -1));
    const Reg moved = out_.op(Fn::shift_left, value(words[1])[i], offset);
    result = out_.op(Fn::bit_or, rest, out_.op(Fn::bit_and, moved, field));
  } else if (instruction.op() == Op::OpBitFieldSExtract) {
    result = out_.op(Fn::s_shift_right, out_.op(Fn::shift_left, result, spare), spare);
  }
  const Reg end = out_.op(Fn::add, offset, count);
  const Reg largest = out_.op(Fn::u_max, end, out_.op(Fn::u_max, offset, count));
  return out_.poison(out_.narrow(number, result),
                     out_.op(Fn::u_less, out_.integer(base, number.bits), largest),
                     fmt::format("uses a bit field that ends at bit {{}} of {}", number.bits), end);
}

Reg Decoder::float_to_integer(Reg real, Number to, bool is_signed) {
  if (to.wide() && !out_.is_wide(real)) real = out_.op(Fn::f_resize, real);
  const double high = std::ldexp(1.0, to.bits - (is_signed ? 1 : 0));
  const double low = is_signed ? -high : 0;
  // Where `low - 1` rounds to `low`, no float lies between them.
  const bool is_coarse = out_.real(real, low - 1) == out_.real(real, low);
  const Reg above =
      out_.op(is_coarse ? Fn::f_less_equal : Fn::f_less, out_.real(real, low - 1), real);
  const Reg fits = out_.op(Fn::bit_and, above, out_.op_real(Fn::f_less, real, high));
  const Reg result = out_.op(is_signed ? Fn::float_to_s : Fn::float_to_u, real);
  return out_.poison(
      out_.narrow(to, out_.resize(result, to.wide())), out_.negation(fits),
      fmt::format("converts a float that no {}{} can hold", is_signed ? 'i' : 'u', to.bits));
}

Reg Decoder::convert(Instruction instruction, size_t i) {
  using enum spirv::Op;
  const Op op = instruction.op();
  const Value& operand = value(instruction.operands().front());
  const Number from = operand.number();
  const Number to = type(instruction.result_type()).number;
  const bool is_signed = op == OpConvertFToS || op == OpConvertSToF || op == OpSConvert;
  const auto rounding = module_.decoration(instruction.result(), spirv::Decoration::FPRoundingMode);
  if (rounding && spirv::FPRoundingMode{*rounding} != spirv::FPRoundingMode::RTE) {
    refuse("an FPRoundingMode other than RTE");
  }
  if (op == OpConvertFToS || op == OpConvertFToU)
    return float_to_integer(operand[i], to, is_signed);
  Reg result = out_.extend(from, operand[i], is_signed);
  if (!to.is_float()) return out_.narrow(to, out_.resize(result, to.wide(), is_signed));
  if (!from.is_float()) {
    result = out_.resize(result, from.wide() || to.wide(), is_signed);
    result = out_.op(is_signed ? Fn::s_to_float : Fn::u_to_float, result);
  }
  if (out_.is_wide(result) != to.wide()) result = out_.op(Fn::f_resize, result);
  if (module_.decoration(instruction.result(),
                         spirv::Decoration::SaturatedToLargestFloat8NormalConversionEXT)) {
    const double largest = to.encoding == Encoding::e4m3 ? 448 : 57344;
    const Reg limited = out_.op_real(Fn::f_min, out_.op_real(Fn::f_max, result, -largest), largest);
    result = out_.op(Fn::select, out_.op(Fn::f_equal, result, result), limited, result);
  }
  return out_.narrow(to, result);
}

// Component `i` of the result, or 0 if the instruction does not work by components.
Reg Decoder::scalar_arithmetic(Instruction instruction, size_t i) {
  using enum spirv::Op;
  const Op op = instruction.op();
  const spirv::WordSpan words = instruction.operands();
  const Number made = type(instruction.result_type()).number;
  const auto operand = [&](size_t which) { return value(words[which])[i]; };
  if (const auto found = binary_rows().find(op); found != binary_rows().end()) {
    const auto has = [&](unsigned flag) { return (found->second.flags & flag) != 0; };
    const Number number = value(words[0]).number();
    Reg a = out_.extend(number, operand(0), has(BinaryRow::is_signed));
    Reg b = out_.extend(number, operand(1), has(BinaryRow::is_signed));
    if (has(BinaryRow::swapped)) std::swap(a, b);
    const Reg result = out_.op(found->second.fn, a, b);
    if (has(BinaryRow::negated)) return out_.negation(result);
    return has(BinaryRow::narrows) ? out_.narrow(made, result) : result;
  }
  switch (op) {
    case OpUDiv:
    case OpSDiv:
    case OpUMod:
    case OpSRem:
    case OpSMod:
      return divide(op, made, operand(0), operand(1));
    case OpShiftLeftLogical:
    case OpShiftRightLogical:
    case OpShiftRightArithmetic: {
      const bool is_signed = op == OpShiftRightArithmetic;
      const Fn fn = is_signed                  ? Fn::s_shift_right
                    : op == OpShiftLeftLogical ? Fn::shift_left
                                               : Fn::u_shift_right;
      const Reg by = operand(1);
      const Reg base = out_.extend(made, operand(0), is_signed);
      return out_.poison(out_.narrow(made, out_.op(fn, base, out_.resize(by, made.wide()))),
                         out_.op(Fn::u_less_equal, out_.integer(by, made.bits), by),
                         fmt::format("shifts {} bits by {{}}", made.bits), by);
    }
    case OpMatrixTimesScalar:
      return out_.narrow(
          made, out_.op(made.is_float() ? Fn::f_multiply : Fn::multiply, operand(0), operand(1)));
    case OpFMod: {
      const Reg whole = out_.op(Fn::floor, out_.op(Fn::f_divide, operand(0), operand(1)));
      return out_.narrow(
          made, out_.op(Fn::f_subtract, operand(0), out_.op(Fn::f_multiply, operand(1), whole)));
    }
    case OpFmaKHR:
      return out_.narrow(made, out_.op(Fn::fma, operand(0), operand(1), operand(2)));
    case OpSNegate:
      return out_.narrow(made, out_.op(Fn::subtract, out_.integer(operand(0), 0), operand(0)));
    case OpFNegate:
      return out_.op_real(Fn::bit_xor, operand(0), -0.0);
    case OpNot:
      return out_.op(Fn::bit_xor, operand(0), out_.constant(made.mask(), made.wide()));
    case OpLogicalNot:
      return out_.negation(operand(0));
    case OpIsNan:
      return out_.negation(out_.op(Fn::f_equal, operand(0), operand(0)));
    case OpIsInf:
      return out_.op_real(Fn::f_equal, absolute(operand(0)), INFINITY);
    case OpBitCount:
      return out_.resize(out_.op(Fn::bit_count, operand(0)), made.wide());
    case OpBitReverse:
      return out_.op_with(Fn::u_shift_right, out_.op(Fn::bit_reverse, operand(0)),
                          std::max(32 - made.bits, 0));
    case OpBitFieldInsert:
    case OpBitFieldSExtract:
    case OpBitFieldUExtract:
      return bit_field(instruction, i);
    case OpBitcastExtractEXT: {
      const Reg base = out_.to_bits(value(words[0]).number(), operand(0));
      const Reg bits =
          out_.op(Fn::u_shift_right, base, out_.resize(operand(1), out_.is_wide(base)));
      return out_.from_bits(made, out_.narrow({.bits = made.bits}, out_.resize(bits, made.wide())));
    }
    case OpQuantizeToF16: {
      const Reg rounded = out_.op(Fn::round_half, operand(0));
      return out_.op(Fn::select, out_.op_real(Fn::f_less, absolute(rounded), 0x1p-14),
                     out_.op_real(Fn::bit_and, rounded, -0.0), rounded);
    }
    case OpConvertPtrToU:
    case OpConvertUToPtr:
      return convert(instruction, i);
    default:
      return spirv::within(op, OpConvertFToU, OpFConvert) ? convert(instruction, i) : 0;
  }
}

// The low words of the results, and then the carries or the high words.
Regs Decoder::wide_arithmetic(Instruction instruction) {
  const Op op = instruction.op();
  const Value& left = value(instruction.operands()[0]);
  const Number number = left.number();
  const bool is_signed = op == Op::OpSMulExtended;
  const size_t count = left.regs.size();
  Regs result(count * 2);
  for (size_t i = 0; i < count; ++i) {
    const Reg a = out_.extend(number, left[i], is_signed);
    const Reg b = out_.extend(number, value(instruction.operands()[1])[i], is_signed);
    const Reg low = out_.op(op == Op::OpIAddCarry    ? Fn::add
                            : op == Op::OpISubBorrow ? Fn::subtract
                                                     : Fn::multiply,
                            a, b);
    result[i] = out_.narrow(number, low);
    Reg high = 0;
    if (op == Op::OpIAddCarry || op == Op::OpISubBorrow) {
      high = op == Op::OpIAddCarry ? out_.op(Fn::u_less, result[i], a) : out_.op(Fn::u_less, a, b);
    } else if (number.bits < 32) {
      high = out_.op_with(Fn::u_shift_right, low, number.bits);
    } else {
      high = out_.op(Fn::multiply_high, a, b);
      for (const auto& [sign, other] : {std::pair(a, b), std::pair(b, a)}) {
        const Reg negative = out_.op_with(Fn::s_shift_right, sign, number.bits - 1);
        if (is_signed) high = out_.op(Fn::subtract, high, out_.op(Fn::bit_and, negative, other));
      }
    }
    result[count + i] = out_.narrow(number, out_.resize(high, number.wide()));
  }
  return result;
}

// On operands that are extended to the width of a register.
Reg Decoder::saturating_add(Number number, Reg a, Reg b, bool is_signed) {
  const Reg sum = out_.op(Fn::add, a, b);
  const Reg highest = out_.constant(number.mask() >> (is_signed ? 1 : 0), number.wide());
  if (number.bits < 32) {
    const Reg lowest = is_signed ? out_.op_with(Fn::bit_xor, highest, -1) : out_.constant(0);
    return out_.op(Fn::s_max, out_.op(Fn::s_min, sum, highest), lowest);
  }
  if (!is_signed) return out_.op(Fn::select, out_.op(Fn::u_less, sum, a), highest, sum);
  const Reg flipped =
      out_.op(Fn::bit_and, out_.op(Fn::bit_xor, a, sum), out_.op(Fn::bit_xor, b, sum));
  const Reg limit =
      out_.op(Fn::bit_xor, out_.op_with(Fn::s_shift_right, a, number.bits - 1), highest);
  return out_.op(Fn::select, out_.op_with(Fn::s_less, flipped, 0), limit, sum);
}

Reg Decoder::integer_dot(Instruction instruction) {
  using enum spirv::Op;
  const Op op = instruction.op();
  const spirv::WordSpan words = instruction.operands();
  const Number made = type(instruction.result_type()).number;
  const bool is_signed[] = {op != OpUDot && op != OpUDotAccSat, op == OpSDot || op == OpSDotAccSat};
  const bool is_packed = regs(words[0]).size() == 1;
  const auto factor = [&](size_t which, size_t i) {
    const Value& vector = value(words[which]);
    const Reg reg =
        is_packed ? out_.op_with(
                        is_signed[which] ? Fn::s_shift_right : Fn::u_shift_right,
                        out_.op_with(Fn::shift_left, vector[0], 24 - 8 * static_cast<int>(i)), 24)
                  : out_.extend(vector.number(), vector[i], is_signed[which]);
    return out_.resize(reg, made.wide(), is_signed[which]);
  };
  Reg sum = out_.constant(0, made.wide());
  for (size_t i = 0; i < (is_packed ? 4 : regs(words[0]).size()); ++i) {
    const Reg left = factor(0, i);
    sum = out_.op(Fn::add, sum, out_.op(Fn::multiply, left, factor(1, i)));
  }
  if (op >= OpSDotAccSat) {
    sum = saturating_add(made, sum, out_.extend(made, value(words[2])[0], is_signed[0]),
                         is_signed[0]);
  }
  return out_.narrow(made, sum);
}

// Every product of vectors and matrices, as (rows x inner) times (inner x columns).
Regs Decoder::matrix_arithmetic(Instruction instruction) {
  const Op op = instruction.op();
  const Value& left = value(instruction.operands()[0]);
  const Regs& right = regs(instruction.operands()[1]);
  const size_t inner = op == Op::OpOuterProduct ? 1 : left.type->count;
  const size_t rows = left.regs.size() / inner;
  Regs result;
  for (size_t first = 0; first < right.size(); first += inner) {
    for (size_t row = 0; row < rows; ++row) {
      Regs across;
      Regs down;
      for (size_t k = 0; k < inner; ++k) {
        across.push_back(left.regs[k * rows + row]);
        down.push_back(right.at(first + k));
      }
      result.push_back(out_.narrow(left.number(), dot(across, down)));
    }
  }
  return result;
}

bool Decoder::lower_arithmetic(Instruction instruction) {
  using enum spirv::Op;
  const Op op = instruction.op();
  if (instruction.result_type() == 0 || !module_[instruction.result_type()]) return false;
  Regs result;
  if (spirv::within(op, OpVectorTimesMatrix, OpDot)) {
    result = matrix_arithmetic(instruction);
  } else if (spirv::within(op, OpIAddCarry, OpSMulExtended)) {
    result = wide_arithmetic(instruction);
  } else if (spirv::within(op, OpSDot, OpSUDotAccSat)) {
    result = {integer_dot(instruction)};
  } else if (spirv::within(op, OpFDot2MixAcc32VALVE, OpFDot4MixAcc32VALVE)) {
    const spirv::WordSpan words = instruction.operands();
    const Reg sum = out_.op(Fn::f_add, dot(regs(words[0]), regs(words[1])), value(words[2])[0]);
    result = {out_.narrow(type(instruction.result_type()).number, sum)};
  } else if (op == OpAny || op == OpAll) {
    for (const Reg reg : regs(instruction.operands().front())) {
      result = {result.empty() ? reg
                               : out_.op(op == OpAny ? Fn::bit_or : Fn::bit_and, result[0], reg)};
    }
  } else {
    for (size_t i = 0; i < type(instruction.result_type()).scalars; ++i) {
      result.push_back(scalar_arithmetic(instruction, i));
      if (result.back() == 0) return false;
    }
    if (result.empty()) return false;
  }
  define(instruction, std::move(result));
  return true;
}

}  // namespace shadergen::tool::sanitize
