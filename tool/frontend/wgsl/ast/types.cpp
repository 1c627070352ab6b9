#include "frontend/wgsl/ast/types.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "frontend/wgsl/ast/textures.hpp"

namespace shadergen::tool::wgsl {
namespace {

constexpr std::string_view kScalarNames[] = {"abstract-int", "i32", "u32", "abstract-float",
                                             "f32",          "f16", "bool"};
constexpr uint32_t kNumericCount = std::size(kScalarNames) * 16;

// Every shape of every scalar, then no_type().
constexpr auto kFixedTypes = [] {
  std::array<Type, kNumericCount + 1> all{};
  for (uint32_t id = 0; id < kNumericCount; ++id) {
    Type& type = all[id];
    type.id = id;
    type.scalar = static_cast<Scalar>(id / 16);
    type.columns = static_cast<uint8_t>(id / 4 % 4 + 1);
    type.rows = static_cast<uint8_t>(id % 4 + 1);
    type.kind = type.columns > 1 ? TypeKind::matrix
                : type.rows > 1  ? TypeKind::vector
                                 : TypeKind::scalar;
    type.depth = type.columns > 1 ? 2 : type.rows > 1 ? 1 : 0;
    type.constructible = true;
    type.host_shareable = type.scalar != Scalar::boolean;
    type.has_f16 = type.scalar == Scalar::f16;
    const uint32_t bytes = type.has_f16 ? 2 : 4;
    type.align = bytes * (type.rows == 3 ? 4 : type.rows);
    type.size = type.columns > 1 ? type.align * type.columns : bytes * type.rows;
  }
  all.back().id = kNumericCount;
  return all;
}();

template <typename Enum>
constexpr uint32_t code(Enum value) {
  return static_cast<uint32_t>(value);
}

Type array_of(const Type* element, uint32_t count) {
  Type type{.kind = TypeKind::array,
            .scalar = element->scalar,
            .depth = static_cast<uint8_t>(element->depth + 1),
            .constructible = element->constructible && count != 0,
            .host_shareable = element->host_shareable,
            .has_atomic = element->has_atomic,
            .has_array = true,
            .has_f16 = element->has_f16,
            .align = element->align,
            .count = count,
            .longest_array = std::max(count, element->longest_array),
            .element = element};
  type.size = round_up(element->size, element->align) * std::max(count, 1U);
  return type;
}

Type structure_of(std::string_view name, std::span<const Member> members) {
  Type type{.kind = TypeKind::structure,
            .constructible = true,
            .host_shareable = true,
            .members = members,
            .name = name};
  for (const Member& member : members) {
    type.depth = std::max(type.depth, static_cast<uint8_t>(member.type->depth + 1));
    type.longest_array = std::max(type.longest_array, member.type->longest_array);
    type.constructible &= member.type->constructible;
    type.host_shareable &= member.type->host_shareable;
    type.runtime_sized |= member.type->runtime_sized;
    type.has_atomic |= member.type->has_atomic;
    type.has_array |= member.type->has_array;
    type.has_f16 |= member.type->has_f16;
  }
  return type;
}

}  // namespace

const Type* numeric(Scalar scalar, uint32_t rows, uint32_t columns) {
  return &kFixedTypes[code(scalar) * 16 + (columns - 1) * 4 + rows - 1];
}

const Type* no_type() { return &kFixedTypes.back(); }

uint32_t Type::stride() const {
  if (is(TypeKind::vector)) return static_cast<uint32_t>(size) / rows;
  return is(TypeKind::matrix) ? align : static_cast<uint32_t>(round_up(element->size, align));
}

uint32_t Type::part_count() const {
  if (is(TypeKind::structure)) return static_cast<uint32_t>(members.size());
  return is_aggregate() ? count : is(TypeKind::matrix) ? columns : rows;
}

const Type* Type::part(uint32_t index) const {
  if (is(TypeKind::structure)) return members[index].type;
  return is_aggregate() ? element : numeric(scalar, is(TypeKind::matrix) ? rows : 1);
}

std::string spell(const Type* type) {
  const std::string_view scalar = kScalarNames[code(type->scalar)];
  switch (type->kind) {
    case TypeKind::none:
      return "no value";
    case TypeKind::scalar:
      return std::string(scalar);
    case TypeKind::vector:
      return fmt::format("vec{}<{}>", type->rows, scalar);
    case TypeKind::matrix:
      return fmt::format("mat{}x{}<{}>", type->columns, type->rows, scalar);
    case TypeKind::atomic:
      return fmt::format("atomic<{}>", scalar);
    case TypeKind::array:
      if (type->runtime_sized) return fmt::format("array<{}>", spell(type->element));
      return fmt::format("array<{}, {}>", spell(type->element),
                         type->count != 0 ? std::to_string(type->count) : "override");
    case TypeKind::structure:
      if (type->result == BuiltinResult::none) return std::string(type->name);
      return fmt::format("{}<{}>", type->name, spell(type->part(0)));
    case TypeKind::buffer:
      if (type->runtime_sized) return "buffer";
      return fmt::format("buffer<{}>", type->count != 0 ? std::to_string(type->size) : "override");
    case TypeKind::pointer:
      return fmt::format("ptr<{}, {}, {}>", spell(type->space), spell(type->element),
                         spell(type->access));
    case TypeKind::sampler:
      return type->comparison ? "sampler_comparison" : "sampler";
    case TypeKind::texture:
      break;
  }
  const std::string_view name = type->texture->name;
  if (type->format != nullptr) {
    return fmt::format("{}<{}, {}>", name, type->format->name, spell(type->access));
  }
  if (type->texture->is(TextureClass::sampled)) return fmt::format("{}<{}>", name, scalar);
  return std::string(name);
}

uint32_t Types::size() const { return static_cast<uint32_t>(kFixedTypes.size() + types_.size()); }

const Type* Types::add(const Type& type) {
  const uint32_t id = size();
  types_.emplace_back(type).id = id;
  return &types_.back();
}

const Type* Types::intern(const Key& key, const Type& type) {
  const Type*& slot = interned_[key];
  if (slot == nullptr) slot = add(type);
  return slot;
}

const Type* Types::atomic(Scalar scalar) {
  return intern({code(TypeKind::atomic), code(scalar)}, {.kind = TypeKind::atomic,
                                                         .scalar = scalar,
                                                         .host_shareable = true,
                                                         .has_atomic = true,
                                                         .align = 4,
                                                         .size = 4,
                                                         .element = numeric(scalar)});
}

const Type* Types::array(const Type* element, uint32_t count) {
  Type type = array_of(element, count);
  type.runtime_sized = count == 0;
  return intern({code(TypeKind::array), element->id, count}, type);
}

const Type* Types::override_array(const Type* element, uint32_t count_expr, uint32_t identity) {
  Type type = array_of(element, 0);
  type.override_count = count_expr;
  type.host_shareable = false;
  return intern({code(TypeKind::array), element->id, 0, identity}, type);
}

const Type* Types::buffer(const Type* cells) {
  Type type = *cells;
  type.kind = TypeKind::buffer;
  type.constructible = false;
  return intern({code(TypeKind::buffer), cells->id}, type);
}

const Type* Types::pointer(AddressSpace space, const Type* element, Access access) {
  return intern({code(TypeKind::pointer), element->id, code(space), code(access)},
                {.kind = TypeKind::pointer, .space = space, .access = access, .element = element});
}

const Type* Types::sampler(bool comparison) {
  return intern({code(TypeKind::sampler), code(comparison)},
                {.kind = TypeKind::sampler, .comparison = comparison});
}

const Type* Types::texture(const TextureKind& kind, Scalar sampled, const TexelFormat* format,
                           Access access) {
  return intern({code(TypeKind::texture), code(&kind - kTextureKinds),
                 format != nullptr ? code(format - kTexelFormats) : code(sampled), code(access)},
                {.kind = TypeKind::texture,
                 .scalar = sampled,
                 .access = access,
                 .texture = &kind,
                 .format = format});
}

const Type* Types::structure(std::string_view name, uint32_t decl, std::vector<Member> members,
                             uint32_t align, uint64_t size) {
  Type type = structure_of(name, members_.emplace_back(std::move(members)));
  type.decl = decl;
  type.align = align;
  type.size = size;
  return add(type);
}

const Type* Types::result(BuiltinResult result, const Type* first_member) {
  const Type*& slot = interned_[{code(TypeKind::structure), code(result), first_member->id}];
  if (slot != nullptr) return slot;
  std::string_view name = "__modf_result";
  std::vector<Member> members{{"fract", first_member}, {"whole", first_member}};
  if (result == BuiltinResult::frexp) {
    name = "__frexp_result";
    const Scalar exponent = first_member->is_abstract() ? Scalar::abstract_int : Scalar::i32;
    members[1] = {"exp", shaped_like(first_member, exponent)};
  } else if (result == BuiltinResult::exchange) {
    name = "__atomic_compare_exchange_result";
    members = {{"old_value", first_member}, {"exchanged", numeric(Scalar::boolean)}};
  }
  Type type = structure_of(name, members_.emplace_back(std::move(members)));
  type.scalar = first_member->scalar;
  type.result = result;
  type.align = type.part(1)->align;
  type.size = 2 * uint64_t{type.align};
  slot = add(type);
  return slot;
}

const Type* Types::with_scalar(const Type* type, Scalar scalar) {
  if (type->scalar == scalar) return type;
  if (type->is_numeric()) return shaped_like(type, scalar);
  if (type->is(TypeKind::array)) return array(with_scalar(type->element, scalar), type->count);
  return result(type->result, shaped_like(type->part(0), scalar));
}

const Type* Types::concrete(const Type* type) {
  if (!type->is_abstract()) return type;
  return with_scalar(type, type->scalar == Scalar::abstract_int ? Scalar::i32 : Scalar::f32);
}

bool Types::converts(const Type* from, const Type* to) {
  return from == to || (from->is_abstract() && wgsl::converts(from->scalar, to->scalar) &&
                        with_scalar(from, to->scalar) == to);
}

}  // namespace shadergen::tool::wgsl
