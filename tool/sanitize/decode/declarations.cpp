#include <bit>

#include "sanitize/decode/decoder.hpp"

namespace shadergen::tool::sanitize {
namespace {

using spirv::Decoration;

// Sizes saturate, as a type that no variable has may be of any size.
uint64_t times(uint64_t a, uint64_t b) {
  return std::min(apply(Operator::product, a, b, 0), uint64_t{1} << 48);
}
uint64_t round_up(uint64_t size, uint32_t step) { return (size + step - 1) / step * step; }

}  // namespace

Decoder::Decoder(spirv::WordSpan words, const Specialization& specialization, Code& code)
    : module_(words),
      specialization_(specialization),
      code_(code),
      out_(code),
      values_(module_.bound()) {}

void Decoder::run() {
  code_.subgroup_size = specialization_.subgroup_size;
  code_.sites = Sites(module_);
  const Id entry_point = find_entry_point();
  for (const Instruction& instruction : module_.declarations()) {
    visit(instruction);
    declare(instruction);
  }
  read_execution_modes(entry_point);
  for (const Instruction& instruction : module_.declarations()) {
    visit(instruction);
    if (const auto variable = instruction.as<spirv::OpVariable>()) declare_variable(variable);
  }
  call(entry_point, {});
  out_.finish();
}

void Decoder::refuse(std::string_view what) const {
  fail(code_.sites[out_.site].where, "the sanitizer does not support {}", what);
}

void Decoder::refuse(Instruction instruction) const {
  const std::string_view name = name_of(instruction.op());
  refuse(name.empty() ? fmt::format("opcode {}", spirv::word(instruction.op())) : name);
}

// `instruction` must be an element of the module's own list.
void Decoder::visit(const Instruction& instruction) {
  out_.site = spirv::word(&instruction - module_.instructions().data());
}

const Value& Decoder::value(Id id) const {
  if (id >= values_.size() || values_[id].type == nullptr) {
    fail(Location{}, "the module uses %{} before it defines it", id);
  }
  return values_[id];
}

const Type& Decoder::type(Id id) const { return *value(id).type; }

const Regs& Decoder::regs(Id id) const {
  const Value& found = value(id);
  if (found.pointer && found.regs.empty()) refuse("variable pointers");
  return found.regs;
}

uint32_t Decoder::constant(Id id) const {
  const std::optional<uint64_t> bits = out_.known(value(id)[0]);
  if (!bits) {
    fail(Location{}, "with these specialisation constants, %{} has no defined value", id);
  }
  return static_cast<uint32_t>(*bits);
}

void Decoder::define(Instruction instruction, Regs scalars) {
  values_.at(instruction.result()) = {&type(instruction.result_type()), std::move(scalars)};
}

spirv::Id Decoder::find_entry_point() const {
  const std::string& wanted = specialization_.entry_point;
  for (const Instruction instruction : module_.declarations()) {
    const auto entry = instruction.as<spirv::OpEntryPoint>();
    if (entry && entry.execution_model() == spirv::ExecutionModel::GLCompute &&
        (wanted.empty() || entry.name() == wanted)) {
      return entry.entry_point();
    }
  }
  fail(Location{}, "the module has no compute entry point{}",
       wanted.empty() ? "" : fmt::format(" '{}'", wanted));
}

void Decoder::declare(Instruction instruction) {
  using enum spirv::Op;
  switch (instruction.op()) {
    case OpMemberName:
    case OpMemberDecorate:
      return annotate_member(instruction);
    case OpMemoryModel:
      if (spirv::MemoryModel{instruction.operands()[1]} == spirv::MemoryModel::Vulkan) {
        code_.implicit_acquire = false;
      }
      return;
    case OpTypeForwardPointer:
      return declare_type(instruction);
    case OpDecorationGroup:
      refuse(instruction);
    case OpString:
    case OpExtInstImport:
    case OpVariable:
      return;
    default:
      if (instruction.result() == 0) return;
      if (instruction.result_type() == 0) return declare_type(instruction);
      if (!declare_constant(instruction)) lower(instruction);
  }
}

void Decoder::annotate_member(Instruction instruction) {
  const spirv::OpMemberDecorate decorate{instruction};
  std::vector<Member>& members = members_[decorate.structure_type()];
  members.resize(std::max<size_t>(members.size(), (decorate.member() & 0xffffU) + 1),
                 {.offset = UINT64_MAX});
  Member& member = members.at(decorate.member());
  if (const auto named = instruction.as<spirv::OpMemberName>()) {
    member.name = named.name();
  } else if (decorate.decoration() == Decoration::Offset) {
    member.offset = decorate.parameters().front();
  } else if (decorate.decoration() == Decoration::MatrixStride) {
    member.matrix.stride = decorate.parameters().front();
  } else if (decorate.decoration() == Decoration::RowMajor) {
    member.matrix.row_major = true;
  } else if (decorate.decoration() == Decoration::Coherent) {
    member.coherent = true;
  }
}

Number Decoder::number_type(Instruction instruction) const {
  if (const auto integer = instruction.as<spirv::OpTypeInt>()) {
    if (!std::has_single_bit(integer.width()) || integer.width() < 8 || integer.width() > 64) {
      refuse(fmt::format("{}-bit integers", integer.width()));
    }
    return {Encoding::integer, static_cast<uint8_t>(integer.width()), integer.signedness() != 0};
  }
  const spirv::OpTypeFloat real{instruction};
  if (!has_encoding(real)) return {Encoding::ieee, static_cast<uint8_t>(real.width())};
  switch (real.floating_point_encoding()) {
    case spirv::FPEncoding::BFloat16KHR:
      return {Encoding::bfloat, 16};
    case spirv::FPEncoding::Float8E4M3EXT:
      return {Encoding::e4m3, 8};
    case spirv::FPEncoding::Float8E5M2EXT:
      return {Encoding::e5m2, 8};
    case spirv::FPEncoding::Float4E2M1EXT:
      return {Encoding::e2m1, 4};
    default:
      refuse(fmt::format("the float encoding {}", spirv::word(real.floating_point_encoding())));
  }
}

void Decoder::declare_structure(Type& structure, spirv::OpTypeStruct declaration) {
  structure.members = std::move(members_[structure.id]);
  structure.members.resize(declaration.member_types().size(), {.offset = UINT64_MAX});
  structure.scalars = 0;
  for (size_t i = 0; i < structure.members.size(); ++i) {
    Member& member = structure.members[i];
    member.type = &type(declaration.member_types()[i]);
    member.first_scalar = structure.scalars;
    if (member.offset == UINT64_MAX) {
      member.offset = round_up(structure.bytes, member.type->alignment);
    }
    structure.scalars += member.type->scalars;
    structure.bytes = std::max(structure.bytes, member.offset + member.type->bytes);
    structure.alignment = std::max(structure.alignment, member.type->alignment);
  }
}

void Decoder::declare_type(Instruction instruction) {
  using enum spirv::Op;
  const bool forward = instruction.op() == OpTypeForwardPointer;
  const Id id = forward ? instruction.operands().front() : instruction.result();
  Type& made = code_.types.emplace_back(
      Type{.op = forward ? OpTypePointer : instruction.op(), .scalars = 1, .id = id});
  const auto make_scalar = [&](Number number) {
    made.number = number;
    made.bytes = made.alignment = number.bytes();
  };
  const auto repeat = [&](Id element, uint32_t count) {
    const Type& part = type(element);
    const uint64_t known_count = count == kUnbounded ? 0 : count;
    made.element = &part;
    made.number = part.number;
    made.count = count;
    made.alignment = part.alignment;
    const auto stride = module_.decoration(id, Decoration::ArrayStride);
    made.stride = stride ? *stride : round_up(part.bytes, part.alignment);
    made.scalars = times(part.scalars, known_count);
    made.bytes = times(made.stride, known_count);
  };
  switch (made.op) {
    case OpTypeVoid:
    case OpTypeFunction:
      made.scalars = 0;
      break;
    case OpTypeBool:
      make_scalar({.encoding = Encoding::boolean});
      break;
    case OpTypeInt:
    case OpTypeFloat:
      make_scalar(number_type(instruction));
      break;
    case OpTypePointer:
      make_scalar({.bits = 64});
      break;
    case OpTypeVector:
    case OpTypeMatrix: {
      const spirv::OpTypeVector vector{instruction};
      repeat(vector.component_type(), vector.component_count());
      break;
    }
    case OpTypeArray:
    case OpTypeRuntimeArray: {
      const spirv::OpTypeArray array{instruction};
      repeat(array.element_type(), made.is(OpTypeArray) ? constant(array.length()) : kUnbounded);
      break;
    }
    case OpTypeStruct:
      declare_structure(made, spirv::OpTypeStruct{instruction});
      break;
    case OpTypeImage:
    case OpTypeSampler:
      break;
    case OpTypeSampledImage:
      made.id = instruction.operands().front();
      made.scalars = 2;
      break;
    case OpTypeCooperativeMatrixKHR: {
      const spirv::OpTypeCooperativeMatrixKHR matrix{instruction};
      if (spirv::Scope{constant(matrix.scope())} != spirv::Scope::Subgroup) {
        refuse("cooperative matrices whose scope is not the subgroup");
      }
      made.rows = constant(matrix.rows());
      made.columns = constant(matrix.columns());
      const uint32_t lanes = code_.subgroup_size;
      repeat(matrix.component_type(), (made.rows * made.columns + lanes - 1) / lanes);
      break;
    }
    default:
      refuse(instruction);
  }
  values_.at(id).type = &made;
}

bool Decoder::declare_constant(Instruction instruction) {
  using enum spirv::Op;
  uint64_t bits = 0;
  switch (instruction.op()) {
    case OpSpecConstantOp:
      lower(spirv::OpSpecConstantOp{instruction}.operation());
      return true;
    case OpConstant:
    case OpSpecConstant: {
      const spirv::WordSpan words = spirv::OpConstant{instruction}.value();
      bits = words[0] | uint64_t{words[1]} << 32;
      break;
    }
    case OpConstantTrue:
    case OpSpecConstantTrue:
      bits = 1;
      break;
    case OpConstantFalse:
    case OpSpecConstantFalse:
      break;
    default:
      return false;
  }
  if (const auto id = module_.decoration(instruction.result(), Decoration::SpecId)) {
    const auto given = specialization_.constants.find(*id);
    if (given != specialization_.constants.end()) bits = given->second;
  }
  const Number number = type(instruction.result_type()).number;
  bits &= number.mask();
  if (number.encoding == Encoding::boolean) bits = bits != 0 ? 1 : 0;
  define(instruction, {out_.from_bits(number, out_.constant(bits, number.wide()))});
  return true;
}

void Decoder::read_execution_modes(Id entry_point) {
  using spirv::ExecutionMode;
  std::array<uint32_t, 3>& size = code_.workgroup_size;
  for (const Instruction instruction : module_.declarations()) {
    const Op op = instruction.op();
    const spirv::OpExecutionMode mode{instruction};
    if ((op == Op::OpExecutionMode || op == Op::OpExecutionModeId) &&
        mode.entry_point() == entry_point) {
      if (mode.mode() == ExecutionMode::RoundingModeRTZ) refuse("RoundingModeRTZ");
      for (size_t i = 0; i < size.size(); ++i) {
        if (mode.mode() == ExecutionMode::LocalSize) size[i] = mode.parameters()[i];
        if (mode.mode() == ExecutionMode::LocalSizeId) size[i] = constant(mode.parameters()[i]);
      }
    }
    // Decorations follow the modes, and this one overrides them.
    const auto decorate = instruction.as<spirv::OpDecorate>();
    if (decorate && decorate.decoration() == Decoration::BuiltIn &&
        spirv::BuiltIn{decorate.parameters().front()} == spirv::BuiltIn::WorkgroupSize &&
        module_[decorate.target()].op() != Op::OpVariable) {
      for (size_t i = 0; i < size.size(); ++i) {
        size[i] = spirv::word(out_.known(value(decorate.target())[i]).value_or(0));
      }
    }
  }
  const uint64_t lanes = times(times(size[0], size[1]), size[2]);
  if (lanes == 0 || lanes > kMaxLanes) {
    fail(Location{}, "the workgroup is {} x {} x {}, and the sanitizer runs 1 to {} invocations",
         size[0], size[1], size[2], kMaxLanes);
  }
}

}  // namespace shadergen::tool::sanitize
