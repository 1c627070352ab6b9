#include <numeric>

#include "sanitize/decode/decoder.hpp"

namespace shadergen::tool::sanitize {
namespace {

// The distance between a type's parts in memory, and the layout of each.
struct Placement {
  MatrixLayout matrix;
  uint32_t component_stride = 0;

  uint64_t enter(const Type& type) {
    if (type.is(spirv::Op::OpTypeVector) && component_stride != 0) return component_stride;
    if (!type.is(spirv::Op::OpTypeMatrix) || matrix.stride == 0) return type.stride;
    if (!matrix.row_major) return matrix.stride;
    component_stride = matrix.stride;
    return type.number.bytes();
  }
};

void list_components(const Type& type, Placement placement, uint64_t offset,
                     std::vector<Extent>& all) {
  for (const Member& member : type.members) {
    list_components(*member.type, {member.matrix}, offset + member.offset, all);
  }
  if (type.element != nullptr) {
    const uint64_t stride = placement.enter(type);
    for (uint32_t i = 0; type.scalars != 0 && i < type.count; ++i) {
      list_components(*type.element, placement, offset + i * stride, all);
    }
  } else if (!type.is(spirv::Op::OpTypeStruct)) {
    all.push_back({static_cast<uint32_t>(offset), type.number.bytes()});
  }
}

// A member of a block with no instance name starts with its selector's dot.
std::string without_leading_dot(const std::string& name) {
  return name.starts_with('.') ? name.substr(1) : name;
}

// The atomics that combine the old value with an operand, and how.
const std::map<spirv::Op, Fn>& combining() {
  using enum spirv::Op;
  static const std::map<spirv::Op, Fn> kCombining = {
      {OpAtomicIAdd, Fn::add},       {OpAtomicISub, Fn::add},     {OpAtomicIIncrement, Fn::add},
      {OpAtomicIDecrement, Fn::add}, {OpAtomicSMin, Fn::s_min},   {OpAtomicUMin, Fn::u_min},
      {OpAtomicSMax, Fn::s_max},     {OpAtomicUMax, Fn::u_max},   {OpAtomicAnd, Fn::bit_and},
      {OpAtomicOr, Fn::bit_or},      {OpAtomicXor, Fn::bit_xor},  {OpAtomicFAddEXT, Fn::f_add},
      {OpAtomicFMinEXT, Fn::f_min},  {OpAtomicFMaxEXT, Fn::f_max}};
  return kCombining;
}

}  // namespace

bool is_atomic(spirv::Op op) {
  return combining().contains(op) ||
         spirv::within(op, spirv::Op::OpAtomicLoad, spirv::Op::OpAtomicCompareExchange);
}

Pointer Decoder::pointer(Id id) const {
  const Value& found = value(id);
  if (found.pointer) {
    if (!found.pointer->unsupported.empty()) refuse(found.pointer->unsupported);
    return *found.pointer;
  }
  const spirv::OpTypePointer declared{module_[found.type->id]};
  if (declared.storage_class() != spirv::StorageClass::PhysicalStorageBuffer) {
    refuse("variable pointers");
  }
  const std::string_view name = module_.name(declared.type());
  return {
      .type = &type(declared.type()),
      .access = {.space = Space::address, .name = std::string(name.empty() ? "a reference" : name)},
      .base = found[0]};
}

// With what the memory operands of a load or a store say of it.
Pointer Decoder::pointer(Id id, spirv::MemoryAccess flags, spirv::WordSpan parameters) const {
  using enum spirv::MemoryAccess;
  const auto has = [&](spirv::MemoryAccess flag) {
    return (spirv::word(flags) & spirv::word(flag)) != 0;
  };
  Pointer at = pointer(id);
  if (has(Aligned)) at.access.alignment = std::max(parameters.front(), 1U);
  if (has(MakePointerAvailable) || has(MakePointerVisible)) {
    at.access.coherent = reach(parameters[has(Aligned) ? 1 : 0]) == Reach::device;
  }
  return at;
}

void Decoder::define_pointer(Instruction instruction, Pointer made) {
  Regs address;
  if (made.access.space == Space::address) {
    address = {out_.op_with(Fn::add, made.base, made.access.offset)};
    for (size_t i = 0; i < made.indices.size(); ++i) {
      const Reg index = out_.resize(made.indices[i], true, true);
      address[0] = out_.op(Fn::add, address[0],
                           out_.op_with(Fn::multiply, index, made.access.indices[i].stride));
    }
  }
  define(instruction, std::move(address));
  values_[instruction.result()].pointer = std::make_shared<Pointer>(std::move(made));
}

// An index becomes a signed 32-bit number. A wider one saturates, so it stays out of bounds.
void Decoder::add_index(Pointer& at, const Value& index, Index shape) {
  const Number number = index.number();
  Reg reg = out_.extend(number, index[0], number.is_signed);
  if (number.wide()) {
    reg = out_.op_with(Fn::s_min, out_.op_with(Fn::s_max, reg, INT32_MIN), INT32_MAX);
    reg = out_.resize(reg, false);
  }
  at.indices.push_back(reg);
  at.unclamped.push_back(index.unclamped.empty() ? reg : index.unclamped[0]);
  at.access.indices.push_back(shape);
  at.access.name += "[{}]";
}

void Decoder::select_descriptor(Pointer& at, const Value& index) {
  const Reg element = out_.resize(index[0], false);
  const std::optional<uint64_t> known = out_.known(element);
  at.base = out_.result(Action::descriptor, false, {element}, at.access.object);
  at.access.name += known ? fmt::format("[{}]", *known) : "[]";
  at.type = at.type->element;
  at.to_descriptors = false;
}

void Decoder::descend(Pointer& at, const Value& index) {
  if (at.to_descriptors) return select_descriptor(at, index);
  const Type& whole = *at.type;
  const bool is_local = at.access.space == Space::local;
  const std::optional<uint64_t> known = out_.known(index[0]);
  if (whole.is(Op::OpTypeStruct)) {
    const Member& member = whole.members.at(known.value_or(0));
    at.access.offset += static_cast<int64_t>(is_local ? member.first_scalar : member.offset);
    at.access.name += selector_text(whole, spirv::word(known.value_or(0)));
    at.access.coherent = at.access.coherent || member.coherent;
    at.matrix = member.matrix;
    at.type = member.type;
    return;
  }
  if (whole.element == nullptr) fail(Location{}, "the module takes a part of a scalar");
  Placement placement{at.matrix, at.component_stride};
  const uint64_t stride = is_local ? whole.element->scalars : placement.enter(whole);
  at.component_stride = placement.component_stride;
  at.type = whole.element;
  if (known && *known < std::min<uint32_t>(whole.count, INT32_MAX) && index.unclamped.empty()) {
    at.access.offset += static_cast<int64_t>(*known * stride);
    at.access.name += selector_text(whole, spirv::word(*known));
  } else {
    add_index(at, index, {static_cast<int64_t>(stride), whole.count});
  }
}

Regs Decoder::access_operands(const Pointer& at, std::string_view verb) {
  Reg clamped = out_.constant(0);
  for (size_t i = 0; i < at.indices.size(); ++i) {
    if (at.indices[i] == at.unclamped[i]) continue;
    clamped = out_.op(Fn::bit_or, clamped, out_.op(Fn::not_equal, at.indices[i], at.unclamped[i]));
  }
  if (out_.known(clamped) != 0U) {
    const std::string name = without_leading_dot(at.access.name);
    Regs numbers = at.unclamped;
    numbers.insert(numbers.end(), at.indices.begin(), at.indices.end());
    out_.check(clamped, Kind::out_of_bounds,
               fmt::format("{} {}, which WGSL clamps to {}", verb, name, name), numbers);
  }
  Regs all = at.indices;
  if (at.access.space != Space::local) all.insert(all.begin(), at.base);
  return all;
}

uint32_t Decoder::accessor(Use use, Reach scope) {
  const auto [found, is_new] =
      accessors_.emplace(std::pair(out_.site, use), spirv::word(code_.accessors.size()));
  if (found->second >> kAccessorBits != 0) {
    refuse(fmt::format("more than {} instructions that access memory", 1U << kAccessorBits));
  }
  if (is_new) code_.accessors.push_back({out_.site, use, scope});
  return found->second;
}

uint32_t Decoder::add_access(const Pointer& at, Use use, Access access) {
  access.name = without_leading_dot(access.name);
  if (access.space == Space::local) {
    code_.variables[access.object].indexed = true;
  } else {
    list_components(*at.type, {at.matrix, at.component_stride}, 0, access.components);
    for (const Extent component : access.components) {
      access.size = std::max(access.size, component.offset + component.bytes);
      if (!access.runs.empty() &&
          access.runs.back().offset + access.runs.back().bytes == component.offset) {
        access.runs.back().bytes += component.bytes;
      } else {
        access.runs.push_back(component);
      }
    }
    int64_t granule = std::gcd(int64_t{kMaxGranule}, access.offset);
    for (const Index index : access.indices) granule = std::gcd(granule, index.stride);
    for (const Extent run : access.runs)
      granule = std::gcd(granule, std::gcd(run.offset, run.bytes));
    access.accessor = accessor(use, access.synchronization.memory);
    if (access.space == Space::address) {
      // What a block's declaration promises beyond the bytes at hand makes no difference.
      access.alignment =
          std::gcd(std::max(access.alignment, at.type->alignment), spirv::word(granule));
      code_.address_granule = std::min(code_.address_granule, access.alignment);
      code_.writes_addresses = code_.writes_addresses || is_write(use);
    } else {
      Resource& target = code_.resources[access.object];
      target.granule = std::min(target.granule, spirv::word(granule));
      constexpr uint64_t kMaxSharedBytes = 1U << 24;
      if (target.bytes > kMaxSharedBytes) {
        refuse(fmt::format("a shared variable of {} bytes", target.bytes));
      }
      target.used = true;
      target.written = target.written || is_write(use);
    }
  }
  code_.accesses.push_back(std::move(access));
  return spirv::word(code_.accesses.size() - 1);
}

Regs Decoder::load(Pointer at) {
  if (at.to_descriptors) refuse("a load of a whole array of descriptors");
  if (at.to_handle) return Regs(at.type->scalars, at.base);
  const bool is_local = at.access.space == Space::local;
  if (is_local && at.indices.empty()) {
    return out_.read(at.access.object, at.access.offset, at.type->scalars);
  }
  if (is_local && at.access.object == copied_table_.variable &&
      out_.blocks_placed() == copied_table_.block) {
    at.access.object = copied_table_.table;
  }
  const Regs operands = access_operands(at, "reads");
  Regs values = out_.temporaries(*at.type);
  out_.step(is_local ? Action::load_local : Action::load, values, operands,
            add_access(at, Use::read, at.access));
  const std::vector<Number> numbers = scalars_of(*at.type);
  for (size_t i = 0; !is_local && i < values.size(); ++i) {
    values[i] = out_.from_bits(numbers[i], values[i]);
  }
  return values;
}

void Decoder::store(const Pointer& at, const Regs& values) {
  const bool is_local = at.access.space == Space::local;
  if (is_local && at.access.object == copied_table_.variable) copied_table_ = {};
  if (is_local && at.indices.empty()) return out_.write(at.access.object, at.access.offset, values);
  Regs operands = access_operands(at, "writes");
  const std::vector<Number> numbers = scalars_of(*at.type);
  for (size_t i = 0; i < numbers.size(); ++i) {
    operands.push_back(is_local ? values.at(i) : out_.to_bits(numbers[i], values.at(i)));
  }
  out_.step(is_local ? Action::store_local : Action::store, {}, operands,
            add_access(at, Use::write, at.access));
}

// To index a constant array, glslang first copies it to a variable. The copy is then dead.
void Decoder::lower_store(spirv::OpStore instruction) {
  const Pointer at =
      pointer(instruction.pointer(), instruction.memory_access(), instruction.parameters());
  const uint32_t variable = at.access.object;
  if (at.access.space == Space::local && at.indices.empty() && at.type->is(Op::OpTypeArray) &&
      at.type == code_.variables[variable].type && module_[instruction.object()]) {
    if (const uint32_t constants = table(instruction.object(), at.access.name)) {
      copied_table_ = {variable, constants, out_.blocks_placed()};
      return out_.assign(variable, regs(instruction.object()));
    }
  }
  store(at, regs(instruction.object()));
}

bool Decoder::lower_memory(Instruction instruction) {
  using enum spirv::Op;
  switch (instruction.op()) {
    case OpVariable:
      declare_variable(spirv::OpVariable{instruction});
      break;
    case OpAccessChain:
    case OpInBoundsAccessChain:
    case OpPtrAccessChain: {
      const spirv::OpAccessChain chain{instruction};
      Pointer at = pointer(chain.base());
      spirv::WordSpan indices = chain.indexes();
      if (const auto sideways = instruction.as<spirv::OpPtrAccessChain>()) {
        if (at.access.space != Space::address) refuse("variable pointers");
        const auto stride =
            module_.decoration(type(chain.base()).id, spirv::Decoration::ArrayStride);
        add_index(at, value(sideways.element()), {stride.value_or(0)});
        indices = sideways.indexes();
      }
      for (const Id index : indices) descend(at, value(index));
      define_pointer(instruction, std::move(at));
      break;
    }
    case OpLoad: {
      const spirv::OpLoad named{instruction};
      define(instruction,
             load(pointer(named.pointer(), named.memory_access(), named.parameters())));
      break;
    }
    case OpStore:
      lower_store(spirv::OpStore{instruction});
      break;
    case OpCopyMemory: {
      const spirv::OpCopyMemory copy{instruction};
      store(pointer(copy.target()), load(pointer(copy.source())));
      break;
    }
    case OpArrayLength: {
      const spirv::OpArrayLength length{instruction};
      const Pointer at = pointer(length.structure());
      if (at.access.space != Space::view) refuse("the length of an array behind an address");
      const Member& array = at.type->members.at(length.array_member());
      code_.accesses.push_back({.offset = static_cast<int64_t>(array.offset),
                                .indices = {{static_cast<int64_t>(array.type->stride)}}});
      const bool wide = type(instruction.result_type()).number.wide();
      define(instruction, {out_.result(Action::array_length, wide, {at.base},
                                       spirv::word(code_.accesses.size() - 1))});
      break;
    }
    default:
      return false;
  }
  return true;
}

bool Decoder::lower_atomic(Instruction instruction) {
  using enum spirv::Op;
  const Op op = instruction.op();
  if (!is_atomic(op)) return false;
  const spirv::WordSpan words = instruction.operands();
  const Pointer at = pointer(words[0]);
  const Number number = at.type->number;
  if (at.access.space == Space::local) refuse("atomics on local variables");
  if (number.bits < 32 || at.type->scalars != 1) refuse("atomics on 16-bit floats");
  Access access = at.access;
  access.reads = op != OpAtomicStore;
  access.synchronization = synchronization(words[1], words[2]);
  access.coherent = access.synchronization.memory == Reach::device;
  if (access.synchronization.acquires || access.synchronization.releases) {
    code_.implicit_acquire = false;
  }
  Regs operands = access_operands(at, "updates");
  if (const auto exchange = instruction.as<spirv::OpAtomicCompareExchange>()) {
    access.update = Update::compare_exchange;
    operands.insert(operands.end(), {value(exchange.value())[0], value(exchange.comparator())[0]});
  } else if (op != OpAtomicLoad) {
    Reg operand = op == OpAtomicIIncrement || op == OpAtomicIDecrement
                      ? out_.constant(1, number.wide())
                      : value(words[3])[0];
    if (op == OpAtomicISub || op == OpAtomicIDecrement) {
      operand = out_.op(Fn::subtract, out_.integer(operand, 0), operand);
    }
    operands.push_back(operand);
    access.update = combining().contains(op) ? Update::combine : Update::exchange;
    if (combining().contains(op))
      access.operation = operation_number(combining().at(op), number.wide());
  }
  const Regs old = op == OpAtomicStore ? Regs{} : out_.temporaries(*at.type);
  out_.step(Action::atomic, old, operands,
            add_access(at, op == OpAtomicLoad ? Use::atomic_read : Use::atomic_write, access));
  if (op != OpAtomicStore) define(instruction, old);
  return true;
}

}  // namespace shadergen::tool::sanitize
