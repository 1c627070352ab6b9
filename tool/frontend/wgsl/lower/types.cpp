#include "frontend/wgsl/ast/limits.hpp"
#include "frontend/wgsl/ast/textures.hpp"
#include "frontend/wgsl/lower/lowerer.hpp"

namespace shadergen::tool::wgsl {

using spirv::Op;

namespace {

uint64_t pair_key(uint32_t high, uint32_t low) { return uint64_t{high} << 32 | low; }

}  // namespace

spirv::StorageClass storage_class(AddressSpace space) {
  using enum spirv::StorageClass;
  // In the order of AddressSpace.
  constexpr spirv::StorageClass kClasses[] = {
      Max, Function, Private, Workgroup, Uniform, StorageBuffer, PushConstant, UniformConstant};
  return kClasses[word(space)];
}

Id Lowerer::type(const Type* of, Layout layout) {
  if (!of->is_aggregate()) layout = Layout::none;
  Id& id = types_[of->id][word(layout)];
  if (id == 0) id = declare_type(of, layout);
  return id;
}

Id Lowerer::declare_type(const Type* of, Layout layout) {
  switch (of->kind) {
    case TypeKind::scalar:
      if (of->scalar == Scalar::boolean) return out_.declare(Op::OpTypeBool, 0);
      if (of->has_f16) out_.require(spirv::Capability::Float16);
      if (is_float(of->scalar)) return out_.declare(Op::OpTypeFloat, 0, {word(of->size) * 8});
      return out_.declare(Op::OpTypeInt, 0, {32, word(of->scalar == Scalar::i32)});
    case TypeKind::vector:
      return out_.declare(Op::OpTypeVector, 0, {type(of->part(0)), of->rows});
    case TypeKind::matrix:
      return out_.declare(Op::OpTypeMatrix, 0, {type(of->part(0)), of->columns});
    case TypeKind::atomic:
      return type(of->element);
    case TypeKind::array:
    case TypeKind::buffer:
      return array_type(of, layout);
    case TypeKind::structure:
      return structure_type(of->name, of->members, layout);
    case TypeKind::sampler:
      return out_.declare_once(Op::OpTypeSampler);
    case TypeKind::texture:
      return image_type(of);
    default:
      return out_.declare(Op::OpTypeVoid, 0);
  }
}

Id Lowerer::array_type(const Type* array, Layout layout) {
  const Member columns{"column", array->element};
  const Id element =
      is_split(array->element, layout)
          ? structure_type(fmt::format("mat{}x{}{}", array->element->columns, array->element->rows,
                                       array->has_f16 ? 'h' : 'f'),
                           {&columns, 1}, layout)
          : type(array->element, layout);
  const Id id = array->runtime_sized
                    ? out_.declare(Op::OpTypeRuntimeArray, 0, {element})
                    : out_.declare(Op::OpTypeArray, 0, {element, length_of(array)});
  if (layout != Layout::none) out_.decorate(id, spirv::Decoration::ArrayStride, {array->stride()});
  return id;
}

Id Lowerer::structure_type(std::string_view name, std::span<const Member> members, Layout layout) {
  std::vector<Id> parts;
  for (const Member& member : members) {
    const bool split = is_split(member.type, layout);
    parts.insert(parts.end(), split ? member.type->columns : 1,
                 type(split ? member.type->part(0) : member.type, layout));
  }
  if (parts.size() > limit::kMembers) {
    program_.fail(offset_, "with its matrices' columns, '{}' has more members than the limit of {}",
                  name, limit::kMembers);
  }
  const Id id = out_.declare(Op::OpTypeStruct, 0, parts);
  out_.name(id, name);
  uint32_t slot = 0;
  const auto describe = [&](std::string_view text, uint32_t offset) {
    out_.name_member(id, slot, text);
    if (layout != Layout::none) out_.decorate_member(id, slot, spirv::Decoration::Offset, {offset});
    ++slot;
  };
  for (const Member& member : members) {
    const Type* inner = member.type;
    if (is_split(inner, layout)) {
      for (uint32_t i = 0; i < inner->columns; ++i) {
        describe(fmt::format("{}_{}", member.name, i), member.offset + i * inner->stride());
      }
      continue;
    }
    while (inner->is(TypeKind::array)) inner = inner->element;
    if (layout != Layout::none && inner->is(TypeKind::matrix) && !is_split(inner, layout)) {
      out_.decorate_member(id, slot, spirv::Decoration::ColMajor);
      out_.decorate_member(id, slot, spirv::Decoration::MatrixStride, {inner->stride()});
    }
    describe(member.name, member.offset);
  }
  return id;
}

Id Lowerer::image_type(const Type* texture) {
  using enum spirv::Capability;
  const TextureKind& kind = *texture->texture;
  const TexelFormat* format = texture->format;
  if (kind.dim == spirv::Dim::Dim1D) out_.require(format != nullptr ? Image1D : Sampled1D);
  if (kind.is_cube() && kind.arrayed) out_.require(SampledCubeArray);
  if (format != nullptr && format->extended) out_.require(StorageImageExtendedFormats);
  if (format != nullptr && format->spirv == spirv::ImageFormat::Unknown) {
    if (texture->access != Access::write) out_.require(StorageImageReadWithoutFormat);
    if (texture->access != Access::read) out_.require(StorageImageWriteWithoutFormat);
  }
  return out_.declare_once(
      Op::OpTypeImage,
      {type(numeric(texture->scalar)), word(kind.dim), word(kind.is(TextureClass::depth)),
       word(kind.arrayed), word(kind.multisampled),
       format != nullptr ? spirv::kStorageImage : spirv::kSampledImage,
       word(format != nullptr ? format->spirv : spirv::ImageFormat::Unknown)});
}

Id Lowerer::pointer_type(Id pointee, spirv::StorageClass storage) {
  Id& id = pointer_types_[pair_key(pointee, word(storage))];
  if (id == 0) id = out_.declare(Op::OpTypePointer, 0, {word(storage), pointee});
  return id;
}

Operand Lowerer::length_of(const Type* fixed_size) {
  if (fixed_size->override_count == 0) return u32(fixed_size->part_count());
  Operand& length = lengths_[fixed_size];
  if (length.id == 0) {
    // SPIR-V has no empty arrays, not even at an override's default that is always replaced.
    const ScopedAssignment specialising(specialising_, true);
    Operand count = size_constant(fixed_size->override_count);
    if (fixed_size->is(TypeKind::buffer))
      count = apply(Tok::slash, count, u32(fixed_size->stride()));
    length = maximum(count, u32(1));
  }
  return length;
}

Operand Lowerer::constant(Value value) {
  const Type* of = value.type;
  if (of->is(TypeKind::scalar))
    return from_word(of, to_bits(of->scalar, program_.constants.component(value)));
  Id& id = constants_[pair_key(of->id, value.at)];
  if (id != 0) return {id, of};
  if (value.at == 0) return {id = out_.declare(Op::OpConstantNull, type(of)), of};
  check_size();
  std::vector<Id> parts(of->part_count());
  for (uint32_t i = 0; i < parts.size(); ++i)
    parts[i] = constant(program_.constants.part(value, i));
  shared_.instructions += of->part_count() / 4;
  return {id = out_.declare(Op::OpConstantComposite, type(of), parts), of};
}

Operand Lowerer::from_word(const Type* of, uint32_t bits) {
  Id& id = uniform_constants_[pair_key(of->id, bits)];
  if (id != 0) return {id, of};
  if (of->is(TypeKind::vector)) {
    const std::vector<Id> parts(of->rows, from_word(of->part(0), bits));
    id = out_.declare(Op::OpConstantComposite, type(of), parts);
  } else if (of->scalar == Scalar::boolean) {
    id = out_.declare(bits != 0 ? Op::OpConstantTrue : Op::OpConstantFalse, type(of));
  } else {
    id = out_.declare(Op::OpConstant, type(of), {bits});
  }
  return {id, of};
}

Operand Lowerer::number(const Type* of, double value) {
  const Number exact =
      is_float(of->scalar) ? Number::of(value) : Number{static_cast<int64_t>(value)};
  return from_word(of, to_bits(of->scalar, exact));
}

}  // namespace shadergen::tool::wgsl
