#include "reflect/steps.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"
#include "reflect/scalar.hpp"

namespace shadergen::tool::reflection {
namespace {

using spirv::Id;
using spirv::Instruction;
using spirv::Op;

constexpr uint32_t kMaxDepth = 4096;  // bounds the recursion

struct BinaryRule {
  Op op;
  Operator becomes;
  bool swapped = false;
  bool negated = false;
};

constexpr BinaryRule kBinaryRules[] = {
    {Op::OpIAdd, Operator::add},
    {Op::OpISub, Operator::subtract},
    {Op::OpIMul, Operator::multiply},
    {Op::OpUDiv, Operator::u_divide},
    {Op::OpSDiv, Operator::s_divide},
    {Op::OpUMod, Operator::u_modulo},
    {Op::OpSRem, Operator::s_remainder},
    {Op::OpSMod, Operator::s_modulo},
    {Op::OpShiftLeftLogical, Operator::shift_left},
    {Op::OpShiftRightLogical, Operator::u_shift_right},
    {Op::OpShiftRightArithmetic, Operator::s_shift_right},
    {Op::OpBitwiseAnd, Operator::bit_and},
    {Op::OpBitwiseOr, Operator::bit_or},
    {Op::OpBitwiseXor, Operator::bit_xor},
    {Op::OpLogicalAnd, Operator::bit_and},
    {Op::OpLogicalOr, Operator::bit_or},
    {Op::OpLogicalEqual, Operator::equal},
    {Op::OpLogicalNotEqual, Operator::bit_xor},
    {Op::OpIEqual, Operator::equal},
    {Op::OpINotEqual, Operator::equal, false, true},
    {Op::OpULessThan, Operator::u_less},
    {Op::OpSLessThan, Operator::s_less},
    {Op::OpUGreaterThan, Operator::u_less, true},
    {Op::OpSGreaterThan, Operator::s_less, true},
    {Op::OpULessThanEqual, Operator::u_less, true, true},
    {Op::OpSLessThanEqual, Operator::s_less, true, true},
    {Op::OpUGreaterThanEqual, Operator::u_less, false, true},
    {Op::OpSGreaterThanEqual, Operator::s_less, false, true},
};

[[noreturn]] void fail_on_size(Op op) {
  fail(Location{},
       "a size depends on a constant expression that only the device can evaluate (SPIR-V opcode "
       "{}); make the size a specialisation constant of its own",
       word(op));
}

}  // namespace

uint32_t StepBuilder::add(Step step) {
  std::vector<Step>& steps = interface_.steps;
  const size_t index = std::ranges::find(steps, step) - steps.begin();
  if (index == steps.size()) steps.push_back(step);
  return static_cast<uint32_t>(index);
}

uint32_t StepBuilder::apply(Operator op, uint32_t a, uint32_t b, uint32_t c) {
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

uint32_t StepBuilder::value(Id id, uint32_t component) {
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

std::optional<uint32_t> StepBuilder::try_value(Id id) {
  try {
    return value(id);
  } catch (const Error&) {
    depth_ = 0;
    return std::nullopt;
  }
}

uint32_t StepBuilder::translate(Instruction constant, uint32_t component) {
  if (const auto id = module_.decoration(constant.result(), spirv::Decoration::SpecId)) {
    const std::vector<SpecConstant>& all = interface_.constants;
    const auto found = std::ranges::find(all, *id, &SpecConstant::id);
    if (found != all.end()) {
      return add({Operator::constant, static_cast<uint32_t>(found - all.begin())});
    }
  }
  switch (constant.op()) {
    case Op::OpConstantTrue:
    case Op::OpSpecConstantTrue:
      return literal(1);
    case Op::OpConstantFalse:
    case Op::OpSpecConstantFalse:
    case Op::OpConstantNull:
    case Op::OpUndef:
      return literal(0);
    case Op::OpConstant:
    case Op::OpSpecConstant:
      return literal(spirv::OpConstant{constant}.value().front());
    case Op::OpConstantComposite:
    case Op::OpSpecConstantComposite:
      return value(spirv::OpConstantComposite{constant}.constituents()[component]);
    case Op::OpConstantCompositeReplicateEXT:
    case Op::OpSpecConstantCompositeReplicateEXT:
      return value(spirv::OpConstantCompositeReplicateEXT{constant}.value());
    case Op::OpSpecConstantOp:
      return translate_operation(spirv::OpSpecConstantOp{constant}.operation(), component);
    default:
      fail_on_size(constant.op());
  }
}

uint32_t StepBuilder::translate_operation(Instruction operation, uint32_t component) {
  const Op op = operation.op();
  const auto operand = [&](size_t index) { return value(operation.operands()[index], component); };
  if (const auto rule = std::ranges::find(kBinaryRules, op, &BinaryRule::op);
      rule != std::end(kBinaryRules)) {
    const uint32_t left = operand(rule->swapped ? 1 : 0);
    const uint32_t result = apply(rule->becomes, left, operand(rule->swapped ? 0 : 1));
    return rule->negated ? apply(Operator::bit_xor, result, literal(1)) : result;
  }
  switch (op) {
    case Op::OpSConvert:
    case Op::OpUConvert:
      return operand(0);
    case Op::OpSNegate:
      return apply(Operator::subtract, 0, operand(0));
    case Op::OpNot:
    case Op::OpLogicalNot: {
      const uint32_t mask = literal(op == Op::OpNot ? UINT32_MAX : 1);
      return apply(Operator::bit_xor, operand(0), mask);
    }
    case Op::OpSelect: {
      const spirv::OpSelect select{operation};
      const uint32_t condition = value(select.condition(), component);
      const uint32_t if_true = value(select.object_1(), component);
      return apply(Operator::select, condition, if_true, value(select.object_2(), component));
    }
    case Op::OpCompositeExtract:
      return extracted(spirv::OpCompositeExtract{operation}, component);
    case Op::OpCompositeInsert: {
      const spirv::OpCompositeInsert insert{operation};
      return insert.indexes().front() == component ? value(insert.object())
                                                   : value(insert.composite(), component);
    }
    case Op::OpVectorShuffle: {
      const spirv::OpVectorShuffle shuffle{operation};
      const spirv::OpTypeVector first_type{module_.type_of(module_[shuffle.vector_1()])};
      const uint32_t first_size = first_type.component_count();
      const uint32_t index = shuffle.components()[component];
      return index < first_size ? value(shuffle.vector_1(), index)
                                : value(shuffle.vector_2(), index - first_size);
    }
    default:
      fail_on_size(op);
  }
}

uint32_t StepBuilder::extracted(spirv::OpCompositeExtract extract, uint32_t component) {
  Id composite = extract.composite();
  const bool yields_vector = module_.type_of(extract).op() == Op::OpTypeVector;
  const spirv::WordSpan path = extract.indexes();
  for (const uint32_t index : path.first(path.size() - (yields_vector ? 0 : 1))) {
    if (module_[composite].op() == Op::OpSpecConstantOp) fail_on_size(extract.op());
    composite = spirv::OpConstantComposite{module_[composite]}.constituents()[index];
  }
  return value(composite, yields_vector ? component : path.back());
}

uint32_t StepBuilder::round_up(uint32_t bytes, uint32_t alignment) {
  const uint32_t mask = literal(alignment - 1);
  const uint32_t gap = apply(Operator::bit_and, apply(Operator::subtract, 0, bytes), mask);
  return apply(Operator::sum, bytes, gap);
}

StepBuilder::Extent StepBuilder::extent(Instruction type) {
  if (const auto found = extents_.find(type.result()); found != extents_.end())
    return found->second;
  const Extent measured = measure(type);
  return extents_[type.result()] = measured;
}

StepBuilder::Extent StepBuilder::measure(Instruction type) {
  switch (type.op()) {
    case Op::OpTypeVector: {
      const uint32_t bytes = facts(scalar_of(module_, type.result())).bytes;
      const uint32_t count = spirv::OpTypeVector{type}.component_count();
      return {literal(bytes * count), bytes * std::bit_ceil(count)};
    }
    case Op::OpTypeMatrix:
    case Op::OpTypeArray: {
      const auto matrix = type.as<spirv::OpTypeMatrix>();
      const auto array = type.as<spirv::OpTypeArray>();
      const Extent element = extent(module_[matrix ? matrix.column_type() : array.element_type()]);
      const uint32_t count = matrix ? literal(matrix.column_count()) : value(array.length());
      const auto declared = module_.decoration(type.result(), spirv::Decoration::ArrayStride);
      const uint32_t stride =
          declared ? literal(*declared) : round_up(element.bytes, element.alignment);
      return {apply(Operator::product, count, stride), element.alignment};
    }
    case Op::OpTypeStruct: {
      Extent all{literal(0), 1};
      for (const Id member_type : spirv::OpTypeStruct{type}.member_types()) {
        const Extent member = extent(module_[member_type]);
        all.bytes = apply(Operator::sum, round_up(all.bytes, member.alignment), member.bytes);
        all.alignment = std::max(all.alignment, member.alignment);
      }
      return all;
    }
    case Op::OpTypePointer:
      return {literal(8), 8};
    default: {
      const uint32_t bytes = facts(scalar_of(module_, type.result())).bytes;
      return {literal(bytes), std::max(bytes, 1U)};
    }
  }
}

uint32_t StepBuilder::shared_bytes(std::span<const spirv::OpVariable> variables) {
  uint32_t total = literal(0);
  for (const spirv::OpVariable variable : variables) {
    const Instruction type = module_.pointee(variable);
    const uint32_t bytes = extent(type).bytes;
    // Blocks in workgroup memory all start at its first byte.
    total = module_.decoration(type.result(), spirv::Decoration::Block)
                ? larger(total, bytes)
                : apply(Operator::sum, total, bytes);
  }
  return total;
}

std::vector<SizedArray> StepBuilder::sized_arrays(bool raised) {
  std::vector<SizedArray> arrays;
  for (const Instruction declaration : module_.declarations()) {
    const auto type = declaration.as<spirv::OpTypeArray>();
    if (!type || module_[type.length()].op() == Op::OpConstant) continue;
    const auto computed = module_[type.length()].as<spirv::OpSpecConstantOp>();
    // max(length, 1) is `length < 1 ? 1 : length`.
    const auto maximum = computed.operation().as<spirv::OpSelect>();
    try {
      const SizedArray array{value(raised && maximum ? maximum.object_2() : type.length()),
                             extent(type).bytes};
      if (std::ranges::count(arrays, array) == 0) arrays.push_back(array);
    } catch (const Error&) {
      depth_ = 0;  // The host need not know the size of a thread's own array, so this one builds.
    }
  }
  return arrays;
}

// Specialisation changes the array's length, and leaves every offset and stride as it is.
uint32_t StepBuilder::block_bytes(Instruction block, uint32_t by_default) {
  Instruction last = block;
  while (const auto structure = last.as<spirv::OpTypeStruct>()) {
    if (structure.member_types().empty()) break;
    last = module_[structure.member_types().back()];
  }
  const auto array = last.as<spirv::OpTypeArray>();
  if (!array || module_[array.length()].op() == Op::OpConstant) return 0;
  const uint32_t stride =
      module_.decoration(array.result(), spirv::Decoration::ArrayStride).value_or(0);
  const uint32_t start = literal(by_default - default_of(array.length()) * stride);
  const uint32_t length = value(array.length());
  return apply(Operator::sum, start, apply(Operator::product, length, literal(stride)));
}

void StepBuilder::note_overlap(Instruction type, uint32_t by_default, uint32_t room) {
  const uint32_t bytes = block_bytes(type, by_default);
  if (bytes == 0) return;
  const uint32_t outgrown = apply(Operator::u_less, literal(room), bytes);
  interface_.overlaps = apply(Operator::bit_or, interface_.overlaps, outgrown);
}

ComputedConstants computed_constants(const spirv::Module& module,
                                     const std::vector<SpecConstant>& constants) {
  if (constants.empty()) return {};
  Interface own{.constants = constants};
  StepBuilder builder(module, own);
  ComputedConstants computed;
  for (const Instruction declaration : module.declarations()) {
    if (declaration.op() != Op::OpSpecConstantOp) continue;
    const std::string_view name = module.name(declaration.result());
    const Instruction type = module.type_of(declaration);
    const bool is_word =
        type.op() == Op::OpTypeInt && scalar_of(module, type.result()) == Scalar::u32;
    if (name.empty() || !(is_word || type.op() == Op::OpTypeBool)) continue;
    if (const std::optional<uint32_t> step = builder.try_value(declaration.result())) {
      computed.names.emplace_back(name);
      computed.results.push_back(*step);
    }
  }
  computed.steps = std::move(own.steps);
  return computed;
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
