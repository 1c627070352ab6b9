#include <cmath>

#include "sanitize/decode/decoder.hpp"

// Every subgroup operation comes down to shuffles and reductions of scalars.
namespace shadergen::tool::sanitize {

Reg Decoder::reduce(Fn fn, Reg operand, uint64_t identity, Reduction how) {
  const bool wide = out_.is_wide(operand);
  how.operation = operation_number(fn, wide);
  if (how.cluster == 0 || how.cluster > code_.subgroup_size) how.cluster = code_.subgroup_size;
  code_.reductions.push_back(how);
  return out_.result(Action::reduce, wide, {operand, out_.constant(identity, wide)},
                     spirv::word(code_.reductions.size() - 1));
}

// The four words of a ballot.
Regs Decoder::lanes_below(Reg limit) {
  Regs words;
  for (int first = 0; first < 128; first += 32) {
    const Reg count = out_.op_with(Fn::s_max, out_.op_with(Fn::add, limit, -first), 0);
    const Reg some = out_.op_with(Fn::add, out_.op(Fn::shift_left, out_.constant(1), count), -1);
    words.push_back(
        out_.op(Fn::select, out_.op_with(Fn::u_less, count, 32), some, out_.constant(UINT32_MAX)));
  }
  return words;
}

Regs Decoder::reduction(spirv::OpGroupNonUniformIAdd instruction) {
  const Value& operand = value(instruction.value());
  const Number number = operand.number();
  const auto real = [&](double x) { return *out_.known(out_.real(operand[0], x)); };
  const uint64_t highest = number.mask() >> 1;
  // In the order of their opcodes.
  const std::pair<Fn, uint64_t> rows[] = {{Fn::add, 0},
                                          {Fn::f_add, real(0)},
                                          {Fn::multiply, 1},
                                          {Fn::f_multiply, real(1)},
                                          {Fn::s_min, highest},
                                          {Fn::u_min, number.mask()},
                                          {Fn::f_min, real(HUGE_VAL)},
                                          {Fn::s_max, ~highest},
                                          {Fn::u_max, 0},
                                          {Fn::f_max, real(-HUGE_VAL)},
                                          {Fn::bit_and, number.mask()},
                                          {Fn::bit_or, 0},
                                          {Fn::bit_xor, 0},
                                          {Fn::bit_and, 1},
                                          {Fn::bit_or, 0},
                                          {Fn::bit_xor, 0}};
  const auto [fn, identity] =
      rows[spirv::word(instruction.op()) - spirv::word(Op::OpGroupNonUniformIAdd)];
  Reduction how{.mode = instruction.operation()};
  if (how.mode > spirv::GroupOperation::ClusteredReduce) refuse("partitioned subgroup operations");
  if (how.mode == spirv::GroupOperation::ClusteredReduce) {
    how = {.cluster = constant(instruction.cluster_size())};
  }
  Regs result;
  for (const Reg reg : operand.regs) {
    const Reg extended = out_.extend(number, reg, fn == Fn::s_min || fn == Fn::s_max);
    result.push_back(out_.poison(out_.narrow(number, reduce(fn, extended, identity, how)),
                                 out_.constant(how.cluster > code_.subgroup_size ? 1 : 0),
                                 fmt::format("reduces clusters of {} in a subgroup of {}",
                                             how.cluster, code_.subgroup_size)));
  }
  return result;
}

// The lane that an instruction takes its value from, or 0 if it is no shuffle.
Reg Decoder::shuffle_source(Instruction instruction) {
  using enum spirv::Op;
  const auto given = [&] {
    return out_.resize(value(spirv::OpGroupNonUniformShuffle{instruction}.invocation_id())[0],
                       false);
  };
  switch (instruction.op()) {
    case OpGroupNonUniformBroadcastFirst:
    case OpGroupNonUniformAllEqual:
      return first_active_lane();
    case OpGroupNonUniformBroadcast:
    case OpGroupNonUniformShuffle:
      return given();
    case OpGroupNonUniformShuffleXor:
      return out_.op(Fn::bit_xor, subgroup_lane(), given());
    case OpGroupNonUniformShuffleUp:
      return out_.op(Fn::subtract, subgroup_lane(), given());
    case OpGroupNonUniformShuffleDown:
      return out_.op(Fn::add, subgroup_lane(), given());
    case OpGroupNonUniformQuadBroadcast:
      return out_.op(Fn::add, out_.op_with(Fn::bit_and, subgroup_lane(), -4), given());
    case OpGroupNonUniformQuadSwap:
      return out_.op(Fn::bit_xor, subgroup_lane(), out_.op_with(Fn::add, given(), 1));
    case OpGroupNonUniformRotateKHR: {
      const Id cluster = spirv::OpGroupNonUniformRotateKHR{instruction}.cluster_size();
      const int64_t size = cluster != 0 ? constant(cluster) : code_.subgroup_size;
      const Reg lane = subgroup_lane();
      const Reg turned = out_.op_with(Fn::bit_and, out_.op(Fn::add, lane, given()), size - 1);
      return out_.op(Fn::bit_or, out_.op_with(Fn::bit_and, lane, -size), turned);
    }
    default:
      return 0;
  }
}

Regs Decoder::ballot(Instruction instruction) {
  using enum spirv::Op;
  const Op op = instruction.op();
  const spirv::WordSpan words = instruction.operands();
  const bool counts = op == OpGroupNonUniformBallotBitCount;
  const Value& operand = value(words[counts ? 2 : 1]);
  const Reg lane = op == OpGroupNonUniformBallotBitExtract ? out_.resize(value(words[2])[0], false)
                                                           : subgroup_lane();
  const auto is_in_word = [&](uint32_t i) {
    return out_.op_with(Fn::equal, out_.op_with(Fn::u_divide, lane, 32), i);
  };
  const Reg zero = out_.constant(0);
  const uint32_t used = (code_.subgroup_size + 31) / 32;
  if (op == OpGroupNonUniformBallot) {
    Regs result(4, zero);
    const Reg bit = out_.op(Fn::shift_left, operand[0], lane);
    for (uint32_t i = 0; i < used; ++i) {
      result[i] = reduce(Fn::bit_or, out_.op(Fn::select, is_in_word(i), bit, zero), 0);
    }
    return result;
  }
  const spirv::GroupOperation mode =
      counts ? spirv::GroupOperation{words[1]} : spirv::GroupOperation::Reduce;
  const Regs wanted = lanes_below(
      mode == spirv::GroupOperation::Reduce
          ? out_.constant(code_.subgroup_size)
          : out_.op_with(Fn::add, lane, mode == spirv::GroupOperation::InclusiveScan ? 1 : 0));
  const bool finds = op == OpGroupNonUniformBallotFindLSB || op == OpGroupNonUniformBallotFindMSB;
  Reg result = finds ? out_.constant(UINT32_MAX) : zero;
  for (uint32_t step = 0; step < used; ++step) {
    // The word that is taken last wins.
    const uint32_t i = op == OpGroupNonUniformBallotFindLSB ? used - 1 - step : step;
    const Reg bits = out_.op(Fn::bit_and, operand[i], wanted[i]);
    if (counts) {
      result = out_.op(Fn::add, result, out_.op(Fn::bit_count, bits));
    } else if (finds) {
      const Reg found =
          out_.op(op == OpGroupNonUniformBallotFindLSB ? Fn::lowest_bit : Fn::highest_bit, bits);
      result = out_.op(Fn::select, out_.op_with(Fn::equal, bits, 0), result,
                       out_.op_with(Fn::add, found, 32 * i));
    } else {
      const Reg bit = out_.op_with(Fn::bit_and, out_.op(Fn::u_shift_right, bits, lane), 1);
      result = out_.op(Fn::select, is_in_word(i), bit, result);
    }
  }
  if (finds) {
    result = out_.poison(result, out_.op_with(Fn::equal, result, -1),
                         "looks for a bit in an empty ballot");
  }
  return {out_.resize(result, type(instruction.result_type()).number.wide())};
}

bool Decoder::lower_subgroup(Instruction instruction) {
  using enum spirv::Op;
  const Op op = instruction.op();
  // All start with the scope, which in Vulkan is the subgroup.
  const Id first = instruction.operands()[1];
  Regs result;
  if (op == OpGroupNonUniformElect) {
    result = {out_.op(Fn::equal, subgroup_lane(), first_active_lane())};
  } else if (op == OpGroupNonUniformAll) {
    result = {reduce(Fn::bit_and, value(first)[0], 1)};
  } else if (op == OpGroupNonUniformAny) {
    result = {reduce(Fn::bit_or, value(first)[0], 0)};
  } else if (spirv::within(op, OpGroupNonUniformBallot, OpGroupNonUniformBallotFindMSB)) {
    result = ballot(instruction);
  } else if (spirv::within(op, OpGroupNonUniformIAdd, OpGroupNonUniformLogicalXor)) {
    result = reduction(spirv::OpGroupNonUniformIAdd{instruction});
  } else if (const Reg source = shuffle_source(instruction)) {
    const Fn equal = value(first).number().is_float() ? Fn::f_equal : Fn::equal;
    Reg same = out_.constant(1);
    for (const Reg reg : regs(first)) {
      result.push_back(out_.result(Action::shuffle, out_.is_wide(reg), {reg, source}));
      same = out_.op(Fn::bit_and, same, out_.op(equal, reg, result.back()));
    }
    if (op == OpGroupNonUniformAllEqual) result = {reduce(Fn::bit_and, same, 1)};
  } else {
    return false;
  }
  define(instruction, std::move(result));
  return true;
}

}  // namespace shadergen::tool::sanitize
