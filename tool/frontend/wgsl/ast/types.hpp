#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace shadergen::tool::wgsl {

// In the order in which an abstract number prefers to convert.
enum class Scalar : uint8_t { abstract_int, i32, u32, abstract_float, f32, f16, boolean };

constexpr bool is_integer(Scalar s) { return s <= Scalar::u32; }
constexpr bool is_float(Scalar s) { return s >= Scalar::abstract_float && s <= Scalar::f16; }
constexpr bool is_abstract(Scalar s) {
  return s == Scalar::abstract_int || s == Scalar::abstract_float;
}
constexpr bool converts(Scalar from, Scalar to) {
  return from == to || (from == Scalar::abstract_int && to != Scalar::boolean) ||
         (from == Scalar::abstract_float && is_float(to));
}

enum class AddressSpace : uint8_t {
  none,
  function,
  private_,
  workgroup,
  uniform,
  storage,
  immediate,
  handle
};
inline constexpr std::string_view kSpaceNames[] = {"",        "function", "private",   "workgroup",
                                                   "uniform", "storage",  "immediate", "handle"};
constexpr bool is_host_visible(AddressSpace s) {
  return s >= AddressSpace::uniform && s <= AddressSpace::immediate;
}

enum class Access : uint8_t { none, read, write, read_write };
inline constexpr std::string_view kAccessNames[] = {"", "read", "write", "read_write"};

constexpr std::string_view spell(AddressSpace s) { return kSpaceNames[static_cast<size_t>(s)]; }
constexpr std::string_view spell(Access a) { return kAccessNames[static_cast<size_t>(a)]; }

enum class TypeKind : uint8_t {
  none,  // what a function without a result returns
  scalar,
  vector,
  matrix,
  atomic,
  array,
  structure,
  buffer,  // opaque to the program, and to the lowering an array of cells
  pointer,
  sampler,
  texture
};

// The structures that builtin functions return.
enum class BuiltinResult : uint8_t { none, frexp, modf, exchange };

struct Type;
struct TextureKind;
struct TexelFormat;

struct Member {
  std::string_view name;
  const Type* type = nullptr;
  uint32_t offset = 0;
};

// Interned: two types are the same if their addresses are.
struct Type {
  TypeKind kind = TypeKind::none;
  Scalar scalar = Scalar::boolean;  // the innermost; for a texture, what it samples
  uint8_t rows = 1;                 // a vector's width
  uint8_t columns = 1;
  AddressSpace space = AddressSpace::none;  // pointer
  Access access = Access::none;             // pointer, storage texture
  BuiltinResult result = BuiltinResult::none;
  uint8_t depth = 0;
  bool constructible = false;
  bool host_shareable = false;
  bool runtime_sized = false;
  bool has_atomic = false;
  bool has_array = false;
  bool has_f16 = false;
  bool comparison = false;  // sampler
  uint32_t id = 0;          // dense
  uint32_t align = 0;
  uint32_t count = 0;           // of an array's elements, if a const-expression gives it
  uint32_t override_count = 0;  // else the override-expression that does, if any
  uint32_t longest_array = 0;   // the largest count anywhere within
  uint64_t size = 0;
  const Type* element = nullptr;  // array, atomic, buffer, pointer
  const TextureKind* texture = nullptr;
  const TexelFormat* format = nullptr;
  std::span<const Member> members;
  std::string_view name;  // structure
  uint32_t decl = 0;      // structure

  bool is(TypeKind k) const { return kind == k; }
  bool is_numeric() const { return kind >= TypeKind::scalar && kind <= TypeKind::matrix; }
  bool is_scalar_or_vector() const { return kind == TypeKind::scalar || kind == TypeKind::vector; }
  bool is_aggregate() const { return kind >= TypeKind::array && kind <= TypeKind::buffer; }
  bool is_plain() const { return kind >= TypeKind::scalar && kind <= TypeKind::structure; }
  bool is_handle() const { return kind >= TypeKind::sampler; }
  bool is_abstract() const { return wgsl::is_abstract(scalar); }
  bool is_integer_scalar() const { return kind == TypeKind::scalar && is_integer(scalar); }
  uint32_t components() const { return uint32_t{rows} * columns; }
  uint32_t stride() const;  // of its elements, columns or components

  // The components, columns, elements or members of a composite. No count for an array whose
  // size is not known yet.
  uint32_t part_count() const;
  const Type* part(uint32_t index) const;

  // Where the runtime-sized array starts that it is or ends with, and that array.
  uint32_t tail_offset() const { return is(TypeKind::structure) ? members.back().offset : 0; }
  const Type* tail() const { return is(TypeKind::structure) ? members.back().type : this; }
};

constexpr uint64_t round_up(uint64_t value, uint64_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

// A scalar, vector or matrix.
const Type* numeric(Scalar scalar, uint32_t rows = 1, uint32_t columns = 1);
inline const Type* shaped_like(const Type* shape, Scalar scalar) {
  return numeric(scalar, shape->rows, shape->columns);
}
const Type* no_type();

std::string spell(const Type* type);

class Types {
 public:
  uint32_t size() const;

  const Type* atomic(Scalar scalar);
  const Type* array(const Type* element, uint32_t count);
  // Arrays sized by an override-expression are the same type if their `identity` is.
  const Type* override_array(const Type* element, uint32_t count_expr, uint32_t identity);
  // `cells` is an array, whose count is in bytes if an override gives it.
  const Type* buffer(const Type* cells);
  const Type* pointer(AddressSpace space, const Type* element, Access access);
  const Type* sampler(bool comparison);
  const Type* texture(const TextureKind& kind, Scalar sampled, const TexelFormat* format,
                      Access access);
  const Type* structure(std::string_view name, uint32_t decl, std::vector<Member> members,
                        uint32_t align, uint64_t size);
  const Type* result(BuiltinResult result, const Type* first_member);

  // `type`, which is numeric or abstract, with another innermost scalar.
  const Type* with_scalar(const Type* type, Scalar scalar);
  const Type* concrete(const Type* type);
  bool converts(const Type* from, const Type* to);

 private:
  using Key = std::array<uint32_t, 4>;
  const Type* add(const Type& type);
  const Type* intern(const Key& key, const Type& type);

  std::deque<Type> types_;
  std::vector<std::vector<Member>> members_;
  std::map<Key, const Type*> interned_;
};

}  // namespace shadergen::tool::wgsl
