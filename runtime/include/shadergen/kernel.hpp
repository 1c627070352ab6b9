// A read-only view of embedded kernels: their SPIR-V and interface tables. Header-only, and free
// of Vulkan. The structs here lie in the embedded bytes as they stand, so nothing is parsed.
#ifndef SHADERGEN_KERNEL_HPP
#define SHADERGEN_KERNEL_HPP

#include <span>
#include <string>
#include <string_view>

#include "types.hpp"

namespace shadergen {

// Changes whenever generated code and these headers stop fitting each other.
inline constexpr std::uint32_t kFormatVersion = 4;
static_assert(std::endian::native == std::endian::little, "the tables are little-endian");

// A run of T, found by its distance from this object so that it needs no relocation. Take the
// structs that hold one by reference: a copy would point astray, and so does not compile.
template <typename T>
struct List {
  std::int32_t distance = 0;
  std::uint32_t count = 0;

  List() = default;
  List(const List&) = delete;
  List& operator=(const List&) = delete;

  const T* data() const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the target lies outside this object
    return reinterpret_cast<const T*>(reinterpret_cast<std::intptr_t>(this) + distance);
  }
  std::size_t size() const { return count; }
  bool empty() const { return count == 0; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + count; }
  const T& operator[](std::size_t index) const { return data()[index]; }
  std::span<const T> span() const { return {data(), count}; }
};

// A zero byte follows the text.
struct Text : List<char> {
  std::string_view view() const { return {data(), count}; }
  std::string str() const { return {data(), count}; }
};

// Numbered as VkShaderStageFlagBits.
enum class Stage : std::uint32_t {
  vertex = 0x1,
  tess_control = 0x2,
  tess_evaluation = 0x4,
  geometry = 0x8,
  fragment = 0x10,
  compute = 0x20,
  task = 0x40,
  mesh = 0x80,
  ray_generation = 0x100,
  any_hit = 0x200,
  closest_hit = 0x400,
  miss = 0x800,
  intersection = 0x1000,
  callable = 0x2000
};

inline constexpr std::string_view kStageNames[] = {"vertex",
                                                   "tessellation control",
                                                   "tessellation evaluation",
                                                   "geometry",
                                                   "fragment",
                                                   "compute",
                                                   "task",
                                                   "mesh",
                                                   "raygen",
                                                   "any hit",
                                                   "closest hit",
                                                   "miss",
                                                   "intersection",
                                                   "callable"};

constexpr std::string_view name_of(Stage stage) {
  return kStageNames[std::countr_zero(static_cast<std::uint32_t>(stage))];
}

constexpr bool has_workgroups(Stage stage) {
  return stage >= Stage::compute && stage <= Stage::mesh;
}

enum class Shape : std::uint8_t { scalar, vector, matrix, array, structure };

// A block, or a part of one.
struct FieldInfo {
  Text name;
  List<FieldInfo> parts;  // a struct's members; otherwise the one element, column or component
  std::uint32_t offset;   // from the start of its struct
  std::uint32_t size;
  std::uint32_t count;  // of elements, columns or components; 0 for an array sized at run time
  std::uint32_t stride;
  Shape shape;
  Scalar scalar;   // that all of it consists of, or `none`
  bool row_major;  // a matrix whose parts are rows
  bool unused;     // a member of a uniform or push block that the code is known not to read
};

// Numbered as VkDescriptorType.
enum class BindingKind : std::uint32_t {
  sampler,
  combined_image_sampler,
  sampled_image,
  storage_image,
  uniform_texel_buffer,
  storage_texel_buffer,
  uniform_buffer,
  storage_buffer,
  // No compute kernel has these.
  input_attachment = 10,
  acceleration_structure = 1000150000
};

inline constexpr std::string_view kBindingKindNames[] = {
    "sampler",        "combined image sampler", "sampled image",
    "storage image",  "uniform texel buffer",   "storage texel buffer",
    "uniform buffer", "storage buffer"};

constexpr std::string_view name_of(BindingKind kind) {
  if (kind == BindingKind::input_attachment) return "input attachment";
  if (kind == BindingKind::acceleration_structure) return "acceleration structure";
  return kBindingKindNames[static_cast<int>(kind)];
}

constexpr bool is_buffer(BindingKind kind) {
  return kind == BindingKind::uniform_buffer || kind == BindingKind::storage_buffer;
}

constexpr bool is_image(BindingKind kind) {
  return kind >= BindingKind::combined_image_sampler && kind <= BindingKind::storage_image;
}

// What the code does, whatever the declaration allows. `query` is a use of the size alone.
enum class Access : std::uint8_t { unused, query, read, write, read_write };

inline constexpr std::string_view kAccessNames[] = {"unused", "query", "read", "write",
                                                    "read-write"};

constexpr std::string_view name_of(Access access) { return kAccessNames[static_cast<int>(access)]; }
constexpr bool writes(Access access) { return access >= Access::write; }

// Numbered as VkImageViewType.
enum class ImageShape : std::uint8_t { d1, d2, d3, cube, d1_array, d2_array, cube_array, other };

inline constexpr std::string_view kImageShapeNames[] = {
    "1D", "2D", "3D", "cube", "1D array", "2D array", "cube array", "multisampled"};

constexpr std::string_view name_of(ImageShape shape) {
  return kImageShapeNames[static_cast<int>(shape)];
}

struct BindingInfo {
  Text name;
  List<FieldInfo> block;  // one entry for a uniform or storage buffer
  std::uint32_t set;
  std::uint32_t binding;
  std::uint32_t count;      // of descriptors; 0 if that is not fixed
  std::uint32_t min_bytes;  // of a buffer: all but an array sized at run time, for any alias in use
  std::uint32_t stride;     // of that array, or 0
  std::uint32_t sized_by;   // the step that stands for `min_bytes` if a constant sets them, or 0
  std::uint32_t slot;       // its place among the resources of a Call
  std::uint32_t samplers;   // of a sampled image: bit i is set if the kernel's ith sampler reads it
  std::uint32_t attachment;  // an input attachment's index
  BindingKind kind;
  Access access;
  Scalar scalar;  // that a buffer consists of, or that an image yields; may be `none`
  Format format;
  ImageShape image_shape;
  bool needs_element;  // WGSL clamps indices into that array, so it cannot be empty
};

struct ConstantInfo {
  Text name;
  alignas(8) std::uint64_t default_bits;  // which i386 would align to 4
  std::uint32_t id;
  std::uint32_t slot;  // its place among the constants of a Call
  Scalar scalar;
  bool required;  // a WGSL override with no default
  bool derived;   // one whose default follows other overrides; `default_bits` then mean "not set"
};

// Sizes may depend on specialisation constants, so they are formulas: lists of steps, each of
// which reads earlier steps. `sum` and `product` are 64 bits wide and saturate; the rest have the
// 32-bit meaning of the SPIR-V instruction.
enum class Operator : std::uint32_t {
  literal,
  constant,
  sum,
  product,
  add,
  subtract,
  multiply,
  u_divide,
  s_divide,
  u_modulo,
  s_remainder,
  s_modulo,
  shift_left,
  u_shift_right,
  s_shift_right,
  bit_and,
  bit_or,
  bit_xor,
  equal,
  u_less,
  s_less,
  select
};

struct Step {
  Operator op = Operator::literal;
  std::uint32_t a = 0;  // the value of a literal, the index of a constant, or else a step
  std::uint32_t b = 0;
  std::uint32_t c = 0;

  friend bool operator==(const Step&, const Step&) = default;
};

constexpr std::uint64_t apply(Operator op, std::uint64_t a, std::uint64_t b, std::uint64_t c) {
  const auto ua = static_cast<std::uint32_t>(a);
  const auto ub = static_cast<std::uint32_t>(b);
  const std::int64_t sa = static_cast<std::int32_t>(ua);
  const std::int64_t sb = static_cast<std::int32_t>(ub);
  const auto wrap = [](std::int64_t value) { return static_cast<std::uint32_t>(value); };
  // clang-format off
  switch (op) {
    case Operator::sum: return a + b < a ? UINT64_MAX : a + b;
    case Operator::product: return b != 0 && a > UINT64_MAX / b ? UINT64_MAX : a * b;
    case Operator::add: return wrap(sa + sb);
    case Operator::subtract: return wrap(sa - sb);
    case Operator::multiply: return wrap(sa * sb);
    case Operator::u_divide: return ub == 0 ? 0 : ua / ub;
    case Operator::s_divide: return sb == 0 ? 0 : wrap(sa / sb);
    case Operator::u_modulo: return ub == 0 ? 0 : ua % ub;
    case Operator::s_remainder: return sb == 0 ? 0 : wrap(sa % sb);
    case Operator::s_modulo: return sb == 0 ? 0 : wrap((sa % sb + sb) % sb);
    case Operator::shift_left: return ua << (ub & 31U);
    case Operator::u_shift_right: return ua >> (ub & 31U);
    case Operator::s_shift_right: return wrap(sa >> (ub & 31U));
    case Operator::bit_and: return ua & ub;
    case Operator::bit_or: return ua | ub;
    case Operator::bit_xor: return ua ^ ub;
    case Operator::equal: return ua == ub ? 1 : 0;
    case Operator::u_less: return ua < ub ? 1 : 0;
    case Operator::s_less: return sa < sb ? 1 : 0;
    case Operator::select: return a != 0 ? b : c;
    default: return 0;
  }
  // clang-format on
}

// Fills `values`, one for each step, given the bits of each of the kernel's constants.
constexpr void evaluate(std::span<const Step> steps, std::span<const std::uint64_t> constants,
                        std::span<std::uint64_t> values) {
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Step& step = steps[i];
    values[i] = step.op == Operator::literal ? step.a
                : step.op == Operator::constant
                    ? static_cast<std::uint32_t>(constants[step.a])
                    : apply(step.op, values[step.a], values[step.b], values[step.c]);
  }
}

// A cooperative multiply-add, (m x k) * (k x n) + (m x n). The sizes are indices of steps.
struct MatrixProduct {
  std::uint32_t m = 0;
  std::uint32_t n = 0;
  std::uint32_t k = 0;
  Scalar a = Scalar::none;
  Scalar b = Scalar::none;
  Scalar c = Scalar::none;
  Scalar result = Scalar::none;

  friend bool operator==(const MatrixProduct&, const MatrixProduct&) = default;
};

// An array, in any kind of memory, whose length a constant sets. Both are indices of steps.
struct SizedArray {
  std::uint32_t length = 0;
  std::uint32_t bytes = 0;

  friend bool operator==(const SizedArray&, const SizedArray&) = default;
};

enum class Interpolation : std::uint8_t { perspective, linear, flat };
enum class Sampling : std::uint8_t { center, centroid, sample };

inline constexpr std::string_view kInterpolationNames[] = {"perspective", "linear", "flat"};
inline constexpr std::string_view kSamplingNames[] = {"center", "centroid", "sample"};

constexpr std::string_view name_of(Interpolation how) {
  return kInterpolationNames[static_cast<int>(how)];
}
constexpr std::string_view name_of(Sampling where) {
  return kSamplingNames[static_cast<int>(where)];
}

// An input or an output that has a location. Each member of a struct or a block is one.
struct StageVariableInfo {
  Text name;
  std::uint32_t location;
  std::uint32_t locations;  // that it takes, from that one on
  std::uint32_t elements;   // 0 unless it is an array; one element for each vertex does not count
  Scalar scalar;
  std::uint8_t rows;     // a vector's width
  std::uint8_t columns;  // 1 unless it is a matrix
  std::uint8_t component;
  std::uint8_t blend_source;  // 1 for the second colour of dual-source blending
  Interpolation interpolation;
  Sampling sampling;
  bool per_vertex;  // the shader sees an array of it, one for each vertex or primitive
  bool per_patch;
};

// Where one location of a vertex shader's inputs lies in the generated struct `Vertex`.
struct VertexAttribute {
  std::uint32_t location = 0;
  std::uint32_t format = 0;  // a VkFormat
  std::uint32_t offset = 0;

  // As a VkVertexInputAttributeDescription.
  template <typename Description>
  constexpr Description as(std::uint32_t binding = 0) const {
    return {location, binding, static_cast<decltype(Description::format)>(format), offset};
  }

  friend bool operator==(const VertexAttribute&, const VertexAttribute&) = default;
};

// A kernel, or a shader of another stage.
struct KernelInfo {
  Text name;
  Text entry_point;
  Text source;              // empty unless the library was built to carry it
  Text source_entry_point;  // the function's name in the source, which WebGPU asks for
  List<std::uint32_t> spirv;
  List<BindingInfo> bindings;    // by set and binding
  List<FieldInfo> push;          // one entry, or none
  List<ConstantInfo> constants;  // by id
  List<Text> features;           // that the device needs, as Vulkan names them
  List<Step> steps;
  List<MatrixProduct> matrix_products;
  List<SizedArray> sized_arrays;
  List<StageVariableInfo> inputs;  // by location; these four are empty for compute
  List<StageVariableInfo> outputs;
  List<Text> built_ins;  // that the code uses, as SPIR-V names them
  List<VertexAttribute> vertex_attributes;
  alignas(8) std::uint64_t id[2];   // a hash of all that a pipeline depends on
  std::uint32_t workgroup_size[3];  // indices of steps
  std::uint32_t shared_bytes;       // index of a step
  std::uint32_t push_sized_by;      // as in BindingInfo
  std::uint32_t overlaps;           // a step: 1 if constants grow an array over what follows it
  std::uint32_t vulkan_version;     // the least that takes the module, as VK_MAKE_API_VERSION
  std::uint32_t subgroup_size;      // that the pipeline must have; 0 for any
  std::uint32_t vertex_stride;      // the size of `Vertex`
  Stage stage;
};

// "1.3" for a version as VK_MAKE_API_VERSION gives it.
inline std::string version_text(std::uint32_t version) {
  return std::to_string(version >> 22 & 0x7fU) + '.' + std::to_string(version >> 12 & 0x3ffU);
}

// A handle, valid as long as its library.
class Kernel {
 public:
  Kernel(const KernelInfo& info) : info_(&info) {}

  std::string_view name() const { return info_->name.view(); }
  std::span<const std::uint32_t> spirv() const { return info_->spirv.span(); }
  const KernelInfo& info() const { return *info_; }
  const KernelInfo* operator->() const { return info_; }

 private:
  const KernelInfo* info_;
};

namespace detail {

// Throws "<missing>; there are: a, b, c" with the names that `name_of` gives for `items`.
template <typename Items, typename NameOf>
[[noreturn]] void throw_miss(std::string missing, const Items& items, NameOf name_of) {
  constexpr std::size_t kMostListed = 64;
  std::size_t seen = 0;
  for (const auto& item : items) {
    if (++seen <= kMostListed) (missing += seen == 1 ? "; there are: " : ", ") += name_of(item);
  }
  if (seen > kMostListed) missing += " and " + std::to_string(seen - kMostListed) + " more";
  throw_error(seen == 0 ? missing + "; there are none" : missing);
}

template <typename Item>
const Item* find_named(const List<Item>& items, std::string_view name) {
  for (const Item& item : items) {
    if (item.name.view() == name) return &item;
  }
  return nullptr;
}

template <typename Item>
const Item& get_named(const List<Item>& items, std::string_view name, std::string_view owner,
                      std::string_view what) {
  if (const Item* item = find_named(items, name)) return *item;
  throw_miss(std::string(owner) + " has no " + std::string(what) + " '" + std::string(name) + "'",
             items, [](const Item& item) { return item.name.view(); });
}

// `order` holds the items' indices, sorted by name. <algorithm> would slow every user's compile.
template <typename Item>
const Item* search(const List<Item>& items, const List<std::uint32_t>& order,
                   std::string_view name) {
  for (std::size_t low = 0, high = order.size(); low < high;) {
    const std::size_t middle = (low + high) / 2;
    const Item& item = items[order[middle]];
    const int side = item.name.view().compare(name);
    if (side == 0) return &item;
    side < 0 ? low = middle + 1 : high = middle;
  }
  return nullptr;
}

}  // namespace detail

struct OpInfo {
  Text name;
  List<KernelInfo> kernels;
  List<std::uint32_t> by_name;

  const KernelInfo& kernel(std::string_view wanted) const {
    if (const KernelInfo* found = detail::search(kernels, by_name, wanted)) return *found;
    return detail::get_named(kernels, wanted, name.view(), "kernel");
  }
};

// The start of the embedded bytes.
struct LibraryInfo {
  Text name;
  List<OpInfo> ops;
  List<KernelInfo> kernels;  // of all ops
  List<std::uint32_t> ops_by_name;
  List<std::uint32_t> by_name;

  // Null on a miss. `op` and `kernel` throw an Error that lists what there is.
  const KernelInfo* try_kernel(std::string_view wanted) const {
    return detail::search(kernels, by_name, wanted);
  }
  const KernelInfo& kernel(std::string_view wanted) const {
    if (const KernelInfo* found = try_kernel(wanted)) return *found;
    // Among thousands of kernels, those of the op that the name starts with are the useful ones.
    const OpInfo* nearest = nullptr;
    for (const OpInfo& candidate : ops) {
      const bool longer = nearest == nullptr || candidate.name.size() > nearest->name.size();
      if (longer && wanted.starts_with(candidate.name.view())) nearest = &candidate;
    }
    return nearest != nullptr ? nearest->kernel(wanted)
                              : detail::get_named(kernels, wanted, name.view(), "kernel");
  }
  const OpInfo& op(std::string_view wanted) const {
    if (const OpInfo* found = detail::search(ops, ops_by_name, wanted)) return *found;
    return detail::get_named(ops, wanted, name.view(), "op");
  }
};

// The generator writes the tables on one machine, and they are read on any other.
static_assert(sizeof(Text) == 8 && sizeof(FieldInfo) == 36 && sizeof(BindingInfo) == 64);
static_assert(sizeof(ConstantInfo) == 32 && sizeof(Step) == 16 && sizeof(MatrixProduct) == 16);
static_assert(sizeof(SizedArray) == 8 && sizeof(StageVariableInfo) == 32);
static_assert(sizeof(VertexAttribute) == 12 && sizeof(KernelInfo) == 184);
static_assert(sizeof(OpInfo) == 24 && sizeof(LibraryInfo) == 40);

}  // namespace shadergen

#endif
