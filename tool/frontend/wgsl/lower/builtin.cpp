#include <algorithm>

#include "frontend/wgsl/lower/lowerer.hpp"

namespace shadergen::tool::wgsl {

using spirv::Op;

namespace {

// SPIR-V numbers the subgroup instructions so that each capability covers a run of them.
struct SubgroupRun {
  Op last;
  spirv::Capability capability;
};

constexpr SubgroupRun kSubgroupRuns[] = {
    {Op::OpGroupNonUniformElect, spirv::Capability::GroupNonUniform},
    {Op::OpGroupNonUniformAllEqual, spirv::Capability::GroupNonUniformVote},
    {Op::OpGroupNonUniformBallotFindMSB, spirv::Capability::GroupNonUniformBallot},
    {Op::OpGroupNonUniformShuffleXor, spirv::Capability::GroupNonUniformShuffle},
    {Op::OpGroupNonUniformShuffleDown, spirv::Capability::GroupNonUniformShuffleRelative},
    {Op::OpGroupNonUniformLogicalXor, spirv::Capability::GroupNonUniformArithmetic},
    {Op::OpGroupNonUniformQuadSwap, spirv::Capability::GroupNonUniformQuad},
};

}  // namespace

Operand Lowerer::builtin(const Expr& expr) {
  const Overload& overload = overload_of(expr);
  const Fn fn = overload.fn;
  const auto ids = program_[expr.args];
  if (is_texture(fn)) return texture_builtin(expr);
  if (is_atomic(fn)) return atomic(expr);
  if (fn == Fn::array_length) return runtime_length(lvalue(ids[0]));
  if (fn == Fn::buffer_length) return {lvalue(ids[0]).size, expr.type};
  if (fn == Fn::barrier) {
    barrier(static_cast<spirv::MemorySemantics>(overload.instruction.operand));
    return {};
  }
  if (fn == Fn::uniform_load) {
    const LValue shared = lvalue(ids[0]);
    barrier(spirv::MemorySemantics::WorkgroupMemory);
    const Id loaded = load(shared);
    barrier(spirv::MemorySemantics::WorkgroupMemory);
    return {loaded, expr.type};
  }
  std::array<Operand, 4> all;
  for (size_t i = 0; i < ids.size(); ++i) all[i] = value(ids[i]);
  const auto args = std::span{all}.first(ids.size());
  if (is_subgroup(fn)) return subgroup(expr, args);
  const Operand lowered = lowered_builtin(expr, args);
  return lowered.id != 0 ? lowered
                         : single_instruction(expr, std::vector<Id>(args.begin(), args.end()));
}

// The one instruction that the builtin's row names.
Operand Lowerer::single_instruction(const Expr& expr, WordSpan operands) {
  const BuiltinOpcodes& instruction = overload_of(expr).instruction;
  const uint32_t code = instruction.of(expr.type->scalar);
  return instruction.extended ? glsl(static_cast<GLSLstd450>(code), expr.type, operands)
                              : op(static_cast<Op>(code), expr.type, operands);
}

// The builtins that take several instructions. For any other, the result has the id 0.
Operand Lowerer::lowered_builtin(const Expr& expr, std::span<const Operand> args) {
  const Type* of = expr.type;
  const Operand x = args[0];
  const auto saturate = [&](Operand t) {
    return glsl(GLSLstd450::NClamp, of, {t, number(of, 0), number(of, 1)});
  };
  switch (const Fn fn = overload_of(expr).fn) {
    case Fn::all:
    case Fn::any:
      if (x.type->is(TypeKind::scalar)) return x;
      return specialising_ ? reduce(fn == Fn::all ? Tok::ampersand : Tok::bar, x) : Operand{};
    case Fn::derivative:
      if (overload_of(expr).instruction.real > word(Op::OpFwidth))
        out_.require(spirv::Capability::DerivativeControl);
      return {};
    case Fn::select:
      return choose(args[2], args[1], x);
    case Fn::bitcast:
      return reinterpret(x, of);
    case Fn::min:
      return minimum(x, args[1]);
    case Fn::max:
      return maximum(x, args[1]);
    case Fn::clamp:
      // SPIR-V's clamps are undefined if the bounds cross.
      return minimum(maximum(x, args[1]), args[2]);
    case Fn::saturate:
      return saturate(x);
    case Fn::mix:
      return single_instruction(expr, {x, args[1], splat(args[2], of->rows)});
    case Fn::smoothstep: {
      // SPIR-V's is undefined for falling edges.
      const Operand rise = apply(Tok::minus, args[2], x);
      const Operand t = saturate(apply(Tok::slash, rise, apply(Tok::minus, args[1], x)));
      const Operand twice = apply(Tok::plus, t, t);
      const Operand slope = apply(Tok::minus, number(of, 3), twice);
      return apply(Tok::star, apply(Tok::star, t, t), slope);
    }
    default:
      return is_integer(of->scalar) ? integer_builtin(expr, args) : Operand{};
  }
}

Operand Lowerer::integer_builtin(const Expr& expr, std::span<const Operand> args) {
  const Type* of = expr.type;
  const Fn fn = overload_of(expr).fn;
  Operand x = args[0];
  switch (fn) {
    case Fn::abs:
      if (of->scalar == Scalar::u32) return x;
      return specialising_ ? maximum(x, componentwise(Op::OpSNegate, of, {x})) : Operand{};
    case Fn::sign:
      if (!specialising_) return {};
      x = maximum(x, number(of, -1));
      return minimum(x, number(of, 1));
    case Fn::count_leading_zeros:
      x = single_instruction(expr, {x});
      return apply(Tok::minus, number(of, 31), x);
    case Fn::count_trailing_zeros:
      x = as_unsigned(single_instruction(expr, {x}));
      return reinterpret(minimum(x, number(x.type, 32)), of);
    case Fn::extract_bits:
    case Fn::insert_bits: {
      const Operand offset = minimum(args[args.size() - 2], u32(32));
      const Operand bits = minimum(args.back(), apply(Tok::minus, u32(32), offset));
      return fn == Fn::extract_bits ? single_instruction(expr, {x, offset, bits})
                                    : single_instruction(expr, {x, args[1], offset, bits});
    }
    case Fn::dot:
      return reduce(Tok::plus, apply(Tok::star, x, args[1]));
    case Fn::dot_packed:
      x = unpack_bytes(x, of->scalar);
      return reduce(Tok::plus, apply(Tok::star, x, unpack_bytes(args[1], of->scalar)));
    case Fn::unpack_bytes:
      return unpack_bytes(x, of->scalar);
    case Fn::pack_bytes_clamped: {
      const bool is_signed = x.type->scalar == Scalar::i32;
      if (is_signed) x = maximum(x, number(x.type, -128));
      x = minimum(x, number(x.type, is_signed ? 127 : 255));
      [[fallthrough]];
    }
    case Fn::pack_bytes:
      x = as_unsigned(x);
      x = apply(Tok::ampersand, x, number(x.type, 255));
      return reduce(Tok::bar, apply(Tok::shift_left, x, u32_vector({0, 8, 16, 24})));
    default:
      return {};
  }
}

Operand Lowerer::minimum(Operand a, Operand b) {
  if (specialising_) return choose(apply(Tok::less, b, a), b, a);
  const Scalar scalar = a.type->scalar;
  const GLSLstd450 integer = scalar == Scalar::i32 ? GLSLstd450::SMin : GLSLstd450::UMin;
  return glsl(is_float(scalar) ? GLSLstd450::NMin : integer, a.type, {a, b});
}

Operand Lowerer::maximum(Operand a, Operand b) {
  if (specialising_) return choose(apply(Tok::less, a, b), b, a);
  const Scalar scalar = a.type->scalar;
  const GLSLstd450 integer = scalar == Scalar::i32 ? GLSLstd450::SMax : GLSLstd450::UMax;
  return glsl(is_float(scalar) ? GLSLstd450::NMax : integer, a.type, {a, b});
}

Operand Lowerer::reduce(Tok token, Operand vector) {
  Operand total = extract(vector, 0);
  for (uint32_t i = 1; i < vector.type->rows; ++i) total = apply(token, total, extract(vector, i));
  return total;
}

Operand Lowerer::u32_vector(WordSpan numbers) {
  return compose(numeric(Scalar::u32, word(numbers.size())),
                 [&](uint32_t i) { return u32(numbers[i]); });
}

// Each byte goes to the top of its word, from where a shift extends its sign or not.
Operand Lowerer::unpack_bytes(Operand packed, Scalar scalar) {
  const Operand tops = apply(Tok::shift_left, packed, u32_vector({24, 16, 8, 0}));
  const Operand amount = number(tops.type, 24);
  return apply(Tok::shift_right, reinterpret(tops, numeric(scalar, 4)), amount);
}

Operand Lowerer::atomic(const Expr& expr) {
  const auto args = program_[expr.args];
  const LValue target = lvalue(args[0]);
  const Type* held = target.type->element;
  const Id relaxed = u32(word(spirv::MemorySemantics::Relaxed));
  const spirv::Scope scope =
      target.space == AddressSpace::workgroup ? spirv::Scope::Workgroup : spirv::Scope::Device;
  std::vector<Id> operands{address(target), u32(word(scope)), relaxed};
  const Fn fn = overload_of(expr).fn;
  if (fn == Fn::atomic_load) return single_instruction(expr, operands);
  const Operand first = value(args[1]);
  if (fn == Fn::atomic_compare) {
    operands.insert(operands.end(), {relaxed, value(args[2]), first});
    const Operand old = op(Op::OpAtomicCompareExchange, held, operands);
    return op(Op::OpCompositeConstruct, expr.type, {old, apply(Tok::equal, old, first)});
  }
  operands.push_back(first);
  if (fn == Fn::atomic_update) return single_instruction(expr, operands);
  out_.effect(Op::OpAtomicStore, operands);
  return {};
}

Operand Lowerer::subgroup(const Expr& expr, std::span<const Operand> args) {
  const Overload& overload = overload_of(expr);
  const auto code = static_cast<Op>(overload.instruction.of(expr.type->scalar));
  out_.require(spirv::Capability::GroupNonUniform);
  out_.require(std::ranges::lower_bound(kSubgroupRuns, code, {}, &SubgroupRun::last)->capability);
  std::vector<uint32_t> operands{u32(word(spirv::Scope::Subgroup))};
  using Group = spirv::GroupOperation;
  if (overload.fn == Fn::subgroup_reduce) operands.push_back(word(Group::Reduce));
  if (overload.fn == Fn::subgroup_inclusive) operands.push_back(word(Group::InclusiveScan));
  if (overload.fn == Fn::subgroup_exclusive) operands.push_back(word(Group::ExclusiveScan));
  if (!args.empty()) operands.push_back(args[0]);
  if (overload.fn == Fn::quad_swap) operands.push_back(u32(overload.instruction.operand));
  if (args.size() == 2) {
    const Expr& lane = program_.argument(expr, 1);
    operands.push_back(lane.is_constant() ? u32(constant_bits(lane)) : as_unsigned(args[1]));
  }
  return op(code, expr.type, operands);
}

void Lowerer::barrier(spirv::MemorySemantics memory) {
  fenced_memory_ |= word(memory);
  const Id workgroup = u32(word(spirv::Scope::Workgroup));
  const Id semantics = u32(word(memory) | word(spirv::MemorySemantics::AcquireRelease));
  out_.effect(Op::OpControlBarrier, {workgroup, workgroup, semantics});
}

}  // namespace shadergen::tool::wgsl
