#include "reflect/formulas.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"

namespace shadergen::tool::reflection {
namespace {

constexpr uint32_t kMaxDepth = 4096;  // bounds the recursion

struct BinaryRule {
  spv::Op op;
  Operator becomes;
  bool swapped = false;
  bool negated = false;
};

constexpr BinaryRule kBinaryRules[] = {
    {spv::OpIAdd, Operator::add},
    {spv::OpISub, Operator::subtract},
    {spv::OpIMul, Operator::multiply},
    {spv::OpUDiv, Operator::u_divide},
    {spv::OpSDiv, Operator::s_divide},
    {spv::OpUMod, Operator::u_modulo},
    {spv::OpSRem, Operator::s_remainder},
    {spv::OpSMod, Operator::s_modulo},
    {spv::OpShiftLeftLogical, Operator::shift_left},
    {spv::OpShiftRightLogical, Operator::u_shift_right},
    {spv::OpShiftRightArithmetic, Operator::s_shift_right},
    {spv::OpBitwiseAnd, Operator::bit_and},
    {spv::OpBitwiseOr, Operator::bit_or},
    {spv::OpBitwiseXor, Operator::bit_xor},
    {spv::OpLogicalAnd, Operator::bit_and},
    {spv::OpLogicalOr, Operator::bit_or},
    {spv::OpLogicalEqual, Operator::equal},
    {spv::OpLogicalNotEqual, Operator::bit_xor},
    {spv::OpIEqual, Operator::equal},
    {spv::OpINotEqual, Operator::equal, false, true},
    {spv::OpULessThan, Operator::u_less},
    {spv::OpSLessThan, Operator::s_less},
    {spv::OpUGreaterThan, Operator::u_less, true},
    {spv::OpSGreaterThan, Operator::s_less, true},
    {spv::OpULessThanEqual, Operator::u_less, true, true},
    {spv::OpSLessThanEqual, Operator::s_less, true, true},
    {spv::OpUGreaterThanEqual, Operator::u_less, false, true},
    {spv::OpSGreaterThanEqual, Operator::s_less, false, true},
};

[[noreturn]] void fail_on_size(uint32_t op) {
  fail(Location{},
       "a size depends on a constant expression that only the device can evaluate (SPIR-V opcode "
       "{}); make the size a specialisation constant of its own",
       op);
}

}  // namespace

uint32_t Formulas::add(Step step) {
  std::vector<Step>& steps = interface_.steps;
  const size_t index = std::ranges::find(steps, step) - steps.begin();
  if (index == steps.size()) steps.push_back(step);
  return static_cast<uint32_t>(index);
}

uint32_t Formulas::apply(Operator op, uint32_t a, uint32_t b, uint32_t c) {
  const std::vector<Step>& steps = interface_.steps;
  const auto known = [&](uint32_t step) { return steps[step].op == Operator::literal; };
  if (known(a) && known(b) && known(c)) {
    const uint64_t folded = shadergen::apply(op, steps[a].a, steps[b].a, steps[c].a);
    if (folded <= UINT32_MAX) return literal(static_cast<uint32_t>(folded));
  }
  const bool adds = op == Operator::sum || op == Operator::add;
  if (adds && (a == literal(0) || b == literal(0))) return a == literal(0) ? b : a;
  return add({op, a, b, c});
}

uint32_t Formulas::value(uint32_t id, uint32_t component) {
  const uint64_t key = uint64_t{id} << 32 | component;
  if (const auto found = values_.find(key); found != values_.end()) return found->second;
  if (++depth_ > kMaxDepth) {
    fail(Location{}, "a size depends on a chain of more than the limit of {} operations",
         kMaxDepth);
  }
  const uint32_t step = translate(module_[id], component);
  --depth_;
  return values_[key] = step;
}

uint32_t Formulas::translate(Instruction constant, uint32_t component) {
  if (const auto id = module_.decoration(constant[2], spv::DecorationSpecId)) {
    const std::vector<SpecConstant>& all = interface_.constants;
    const auto found = std::ranges::find(all, *id, &SpecConstant::id);
    if (found != all.end()) {
      return add({Operator::constant, static_cast<uint32_t>(found - all.begin())});
    }
  }
  switch (constant.op()) {
    case spv::OpConstantTrue:
    case spv::OpSpecConstantTrue:
      return literal(1);
    case spv::OpConstantFalse:
    case spv::OpSpecConstantFalse:
    case spv::OpConstantNull:
    case spv::OpUndef:
      return literal(0);
    case spv::OpConstant:
    case spv::OpSpecConstant:
      return literal(constant[3]);
    case spv::OpConstantComposite:
    case spv::OpSpecConstantComposite:
      return value(constant[3 + component]);
    case kOpConstantCompositeReplicate:
    case kOpSpecConstantCompositeReplicate:
      return value(constant[3]);
    case spv::OpSpecConstantOp:
      return operation(constant, component);
    default:
      fail_on_size(constant.op());
  }
}

uint32_t Formulas::operation(Instruction constant, uint32_t component) {
  const uint32_t op = constant[3];
  const auto operand = [&](size_t index) { return value(constant[4 + index], component); };
  if (const auto* rule = std::ranges::find(kBinaryRules, op, &BinaryRule::op);
      rule != std::end(kBinaryRules)) {
    const uint32_t left = operand(rule->swapped ? 1 : 0);
    const uint32_t result = apply(rule->becomes, left, operand(rule->swapped ? 0 : 1));
    return rule->negated ? apply(Operator::bit_xor, result, literal(1)) : result;
  }
  switch (op) {
    case spv::OpSConvert:
    case spv::OpUConvert:
      return operand(0);
    case spv::OpSNegate:
      return apply(Operator::subtract, 0, operand(0));
    case spv::OpNot:
    case spv::OpLogicalNot: {
      const uint32_t mask = literal(op == spv::OpNot ? UINT32_MAX : 1);
      return apply(Operator::bit_xor, operand(0), mask);
    }
    case spv::OpSelect: {
      const uint32_t condition = operand(0);
      const uint32_t chosen = operand(1);
      return apply(Operator::select, condition, chosen, operand(2));
    }
    case spv::OpCompositeExtract: {
      uint32_t composite = constant[4];
      const bool yields_vector = module_[constant[1]].op() == spv::OpTypeVector;
      const std::span<const uint32_t> path = constant.from(5);
      for (const uint32_t index : path.first(path.size() - (yields_vector ? 0 : 1))) {
        if (module_[composite].op() == spv::OpSpecConstantOp) fail_on_size(op);
        composite = module_[composite][3 + index];
      }
      return value(composite, yields_vector ? component : path.back());
    }
    case spv::OpCompositeInsert:
      return constant[6] == component ? value(constant[4]) : operand(1);
    case spv::OpVectorShuffle: {
      const uint32_t first_size = module_[module_[constant[4]][1]][3];
      const uint32_t index = constant[6 + component];
      return index < first_size ? value(constant[4], index)
                                : value(constant[5], index - first_size);
    }
    default:
      fail_on_size(op);
  }
}

uint32_t Formulas::round_up(uint32_t bytes, uint32_t alignment) {
  const uint32_t mask = literal(alignment - 1);
  const uint32_t gap = apply(Operator::bit_and, apply(Operator::subtract, 0, bytes), mask);
  return apply(Operator::sum, bytes, gap);
}

Formulas::Extent Formulas::extent(Instruction type) {
  if (const auto found = extents_.find(type[1]); found != extents_.end()) return found->second;
  const Extent measured = measure(type);
  return extents_[type[1]] = measured;
}

Formulas::Extent Formulas::measure(Instruction type) {
  switch (type.op()) {
    case spv::OpTypeVector: {
      const uint32_t bytes = facts(module_.scalar(type[1])).bytes;
      return {literal(bytes * type[3]), bytes * std::bit_ceil(type[3])};
    }
    case spv::OpTypeMatrix:
    case spv::OpTypeArray: {
      const Extent element = extent(module_[type[2]]);
      const uint32_t count = type.op() == spv::OpTypeMatrix ? literal(type[3]) : value(type[3]);
      const auto declared = module_.decoration(type[1], spv::DecorationArrayStride);
      const uint32_t stride =
          declared ? literal(*declared) : round_up(element.bytes, element.alignment);
      return {apply(Operator::product, count, stride), element.alignment};
    }
    case spv::OpTypeStruct: {
      Extent all{literal(0), 1};
      for (const uint32_t member_type : type.from(2)) {
        const Extent member = extent(module_[member_type]);
        all.bytes = apply(Operator::sum, round_up(all.bytes, member.alignment), member.bytes);
        all.alignment = std::max(all.alignment, member.alignment);
      }
      return all;
    }
    case spv::OpTypePointer:
      return {literal(8), 8};
    default: {
      const uint32_t bytes = facts(module_.scalar(type[1])).bytes;
      return {literal(bytes), std::max(bytes, 1U)};
    }
  }
}

uint32_t Formulas::shared_bytes(std::span<const Instruction> variables) {
  uint32_t total = literal(0);
  for (const Instruction& variable : variables) {
    const Instruction type = module_.pointee(variable);
    const uint32_t bytes = extent(type).bytes;
    // Blocks in workgroup memory all start at its first byte.
    total = module_.decoration(type[1], spv::DecorationBlock) ? larger(total, bytes)
                                                              : apply(Operator::sum, total, bytes);
  }
  return total;
}

std::vector<SizedArray> Formulas::sized_arrays(bool raised) {
  std::vector<SizedArray> arrays;
  for (const Instruction& type : module_.head()) {
    if (type.op() != spv::OpTypeArray || module_[type[3]].op() == spv::OpConstant) continue;
    const Instruction length = module_[type[3]];
    const bool is_maximum = length.op() == spv::OpSpecConstantOp && length[3] == spv::OpSelect;
    try {
      const SizedArray array{value(raised && is_maximum ? length[6] : type[3]), extent(type).bytes};
      if (std::ranges::count(arrays, array) == 0) arrays.push_back(array);
    } catch (const Error&) {
      depth_ = 0;  // The host need not know the size of a thread's own array, so this one builds.
    }
  }
  return arrays;
}

// Specialisation changes the array's length, and leaves every offset and stride as it is.
uint32_t Formulas::block_bytes(Instruction block, uint32_t by_default) {
  Instruction last = block;
  while (last.op() == spv::OpTypeStruct && last.size() > 2) last = module_[last[last.size() - 1]];
  if (last.op() != spv::OpTypeArray || module_[last[3]].op() == spv::OpConstant) return 0;
  const uint32_t stride = module_.decoration(last[1], spv::DecorationArrayStride).value_or(0);
  const uint32_t start = literal(by_default - default_of(last[3]) * stride);
  const uint32_t length = value(last[3]);
  return apply(Operator::sum, start, apply(Operator::product, length, literal(stride)));
}

void Formulas::confine(Instruction type, uint32_t by_default, uint32_t room) {
  const uint32_t bytes = block_bytes(type, by_default);
  if (bytes == 0) return;
  const uint32_t outgrown = apply(Operator::u_less, literal(room), bytes);
  interface_.overlaps = apply(Operator::bit_or, interface_.overlaps, outgrown);
}

void prune_steps(Interface& interface) {
  std::vector<Step> kept{Step{}};
  std::vector<uint32_t> moved_to(interface.steps.size(), 0);
  const auto keep = [&](const auto& self, uint32_t& index) -> void {
    if (index != 0 && moved_to[index] == 0) {
      Step step = interface.steps[index];
      if (step.op > Operator::constant) {
        for (uint32_t* operand : {&step.a, &step.b, &step.c}) self(self, *operand);
      }
      moved_to[index] = static_cast<uint32_t>(kept.size());
      kept.push_back(step);
    }
    index = moved_to[index];
  };
  for (uint32_t& size : interface.workgroup_size) keep(keep, size);
  keep(keep, interface.shared_bytes);
  keep(keep, interface.push_sized_by);
  keep(keep, interface.overlaps);
  for (Binding& binding : interface.bindings) keep(keep, binding.sized_by);
  for (MatrixProduct& product : interface.matrix_products) {
    for (uint32_t* size : {&product.m, &product.n, &product.k}) keep(keep, *size);
  }
  for (SizedArray& array : interface.sized_arrays) {
    for (uint32_t* size : {&array.length, &array.bytes}) keep(keep, *size);
  }
  interface.steps = std::move(kept);
}

}  // namespace shadergen::tool::reflection
