#include "sanitize/decode/emitter.hpp"

#include <bit>
#include <numeric>

namespace shadergen::tool::sanitize {
namespace {

constexpr size_t kMaxRegisters = 1U << 24;

}  // namespace

Emitter::Emitter(Code& code) : code_(code) {
  draft_.registers.resize(kFirstFreeRegister, {.role = Draft::Role::input});
  code_.variables.emplace_back();  // stands for the variables that `allocate` adds
  place(label());
}

void Emitter::finish() {
  for (Draft::Block& block : draft_.blocks) {
    block.next = {labels_[block.next[0]].block, labels_[block.next[1]].block};
  }
  allocate(std::move(draft_), code_);
}

Reg Emitter::add_register(Draft::Register reg) {
  if (draft_.registers.size() == kMaxRegisters) {
    fail(Location{},
         "the kernel is too large for the sanitizer: with its calls inlined, it has "
         "over {} scalar values",
         kMaxRegisters);
  }
  draft_.registers.push_back(reg);
  return spirv::word(draft_.registers.size() - 1);
}

Reg Emitter::constant(uint64_t bits, bool wide) {
  if (!wide) bits &= UINT32_MAX;
  Reg& reg = constants_[wide ? 1 : 0][bits];
  if (reg == 0) reg = add_register({.role = Draft::Role::constant, .wide = wide, .value = bits});
  return reg;
}

Reg Emitter::real(Reg other, double value) {
  return is_wide(other) ? constant(std::bit_cast<uint64_t>(value), true)
                        : constant(std::bit_cast<uint32_t>(static_cast<float>(value)));
}

std::optional<uint64_t> Emitter::known(Reg reg) const {
  const Draft::Register& found = draft_.registers[reg];
  return found.role == Draft::Role::constant ? std::optional(found.value) : std::nullopt;
}

Reg Emitter::temporary(bool wide) { return add_register({.wide = wide}); }

Regs Emitter::temporaries(const Type& type) {
  Regs all;
  for (const Number number : scalars_of(type)) all.push_back(temporary(number.wide()));
  return all;
}

void Emitter::step(Action action, const Regs& results, const Regs& operands, uint32_t detail) {
  draft_.blocks.back().steps.push_back({.action = action,
                                        .results = spirv::word(results.size()),
                                        .operands = spirv::word(operands.size()),
                                        .first = spirv::word(code_.registers.size()),
                                        .detail = detail,
                                        .site = site});
  code_.registers.insert(code_.registers.end(), results.begin(), results.end());
  code_.registers.insert(code_.registers.end(), operands.begin(), operands.end());
}

Reg Emitter::result(Action action, bool wide, const Regs& operands, uint32_t detail) {
  const Reg reg = temporary(wide);
  step(action, {reg}, operands, detail);
  return reg;
}

// What the decoder's general formulas come to when an operand is a constant; otherwise 0.
Reg Emitter::simplified(Fn fn, Reg a, Reg b, Reg c) {
  const std::optional<uint64_t> left = known(a);
  const std::optional<uint64_t> right = known(b);
  const bool is_power = right && std::has_single_bit(*right);
  switch (fn) {
    case Fn::select:
      return !left ? 0 : *left != 0 ? b : c;
    case Fn::bit_and:
      return left == 0U ? a : right == 0U ? b : 0;
    case Fn::add:
    case Fn::bit_or:
      return left == 0U ? b : right == 0U ? a : 0;
    case Fn::shift_left:
    case Fn::u_shift_right:
    case Fn::s_shift_right:
      return right == 0U ? a : 0;
    case Fn::multiply:
      return right == 1U ? a : left == 1U ? b : 0;
    case Fn::u_divide:
      return is_power ? op_with(Fn::u_shift_right, a, std::countr_zero(*right)) : 0;
    case Fn::u_modulo:
      return is_power ? op(Fn::bit_and, a, constant(*right - 1, is_wide(a))) : 0;
    default:
      return 0;
  }
}

Reg Emitter::op(Fn fn, Reg a, Reg b, Reg c) {
  const uint32_t number = operation_number(fn, is_wide(fn == Fn::select ? b : a));
  const Operation& operation = operations()[number];
  if (operation.one == nullptr) fail(Location{}, "a 64-bit operand where only 32 bits are valid");
  Regs operands{a, b, c};
  std::erase(operands, 0);
  if (std::ranges::all_of(operands, [&](Reg reg) { return known(reg).has_value(); })) {
    return constant(operation.one({*known(a), known(b).value_or(0), known(c).value_or(0)}),
                    operation.wide_result);
  }
  if (const Reg same = simplified(fn, a, b, c)) return same;
  return result(Action::compute, operation.wide_result, operands, number);
}

uint32_t Emitter::message(Kind kind, std::string text) {
  code_.messages.push_back({kind, std::move(text)});
  return spirv::word(code_.messages.size() - 1);
}

Reg Emitter::poison(Reg value, Reg condition, std::string what, Reg number) {
  if (known(condition) == 0U) return value;
  return result(Action::poison, is_wide(value),
                {value, condition, number != 0 ? number : constant(0)},
                message(Kind::undefined_operation, std::move(what)));
}

void Emitter::check(Reg condition, Kind kind, std::string what, Regs numbers) {
  if (known(condition) == 0U) return;
  numbers.insert(numbers.begin(), condition);
  step(Action::check, {}, numbers, message(kind, std::move(what)));
}

uint32_t Emitter::variable(const Type& type, std::string name, const Regs& constants) {
  constexpr uint64_t kMaxScalars = 1U << 20;
  if (type.scalars > kMaxScalars) {
    fail(Location{}, "the variable '{}' has {} scalars, and the sanitizer's limit is {}", name,
         type.scalars, kMaxScalars);
  }
  const uint32_t number = spirv::word(code_.variables.size());
  const Reg first = spirv::word(draft_.registers.size());
  code_.variables.push_back({std::move(name), &type, first, !constants.empty()});
  for (const Number scalar : scalars_of(type)) {
    const Reg reg =
        add_register({.role = Draft::Role::variable, .wide = scalar.wide(), .variable = number});
    if (!constants.empty()) draft_.registers[reg].value = *known(constants[reg - first]);
  }
  // Even an array of no elements needs a register that is its own.
  if (type.scalars == 0) add_register({.role = Draft::Role::variable, .variable = number});
  return number;
}

void Emitter::assign(uint32_t variable, const Regs& constants) {
  Regs all(code_.variables[variable].type->scalars);
  std::iota(all.begin(), all.end(), code_.variables[variable].first);
  step(Action::assign, all, constants, variable);
}

void Emitter::write(uint32_t variable, uint64_t first, const Regs& values) {
  Reg target = code_.variables[variable].first + spirv::word(first);
  for (const Reg value : values) step(Action::move, {target++}, {value});
}

Regs Emitter::read(uint32_t variable, uint64_t first, uint64_t count) {
  Regs values;
  for (Reg source = code_.variables[variable].first + spirv::word(first); values.size() < count;
       ++source) {
    values.push_back(result(Action::read, is_wide(source), {source}));
  }
  return values;
}

Emitter::Label Emitter::label() {
  labels_.emplace_back();
  return spirv::word(labels_.size() - 1);
}

void Emitter::place(Label label) {
  labels_[label].block = spirv::word(draft_.blocks.size());
  draft_.blocks.emplace_back();
}

void Emitter::jump(Label target) {
  step(Action::jump, {}, {});
  draft_.blocks.back().next = {target, target};
  labels_[target].reached = true;
}

void Emitter::branch(Reg condition, Label if_true, Label if_false) {
  if (const auto holds = known(condition)) return jump(*holds != 0 ? if_true : if_false);
  if (if_true == if_false) return jump(if_true);
  step(Action::branch, {}, {condition});
  draft_.blocks.back().next = {if_true, if_false};
  labels_[if_true].reached = labels_[if_false].reached = true;
}

Reg Emitter::resize(Reg value, bool wide, bool is_signed) {
  return is_wide(value) == wide ? value : op(is_signed ? Fn::s_resize : Fn::u_resize, value);
}

Reg Emitter::extend(Number number, Reg value, bool is_signed) {
  if (!is_signed || number.bits >= 32) return value;
  const int spare = 32 - number.bits;
  return op_with(Fn::s_shift_right, op_with(Fn::shift_left, value, spare), spare);
}

Reg Emitter::narrow(Number number, Reg value) {
  if (number.bits >= 32) return value;
  if (number.encoding == Encoding::ieee) return op(Fn::round_half, value);
  if (number.is_float()) return from_bits(number, to_bits(number, value));
  return op(Fn::bit_and, value, constant(number.mask()));
}

Reg Emitter::to_bits(Number number, Reg value) {
  switch (number.encoding) {
    case Encoding::ieee:
      return number.bits == 16 ? op(Fn::to_half, value) : value;
    case Encoding::bfloat:
      return op(Fn::to_bfloat, value);
    case Encoding::e4m3:
      return op(Fn::to_e4m3, value);
    case Encoding::e5m2:
      return op(Fn::to_e5m2, value);
    case Encoding::e2m1:
      return op(Fn::to_e2m1, value);
    default:
      return value;
  }
}

Reg Emitter::from_bits(Number number, Reg bits) {
  switch (number.encoding) {
    case Encoding::ieee:
      return number.bits == 16 ? op(Fn::from_half, bits) : bits;
    case Encoding::bfloat:
      return op_with(Fn::shift_left, bits, 16);
    case Encoding::e4m3:
      return op(Fn::from_e4m3, bits);
    case Encoding::e5m2:
      return op(Fn::from_half, op_with(Fn::shift_left, bits, 8));
    case Encoding::e2m1:
      return op(Fn::from_e2m1, bits);
    default:
      return bits;
  }
}

}  // namespace shadergen::tool::sanitize
