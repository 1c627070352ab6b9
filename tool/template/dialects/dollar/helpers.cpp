#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "template/dialects/dollar/dollar.hpp"
#include "template/lang/builtins.hpp"
#include "template/lang/format.hpp"
#include "template/lang/meter.hpp"
#include "template/lang/operators.hpp"

// The functions and tables that ExecuTorch's templates call. Their output matches to the byte.
namespace shadergen::tool::dialect {
namespace {

using namespace lang;

struct DataType {
  std::string_view name;
  std::string_view scalar;         // in a buffer
  std::string_view vector_prefix;  // in a buffer
  std::string_view texel_prefix;
  std::string_view image_format;
  std::string_view arithmetic;  // ends the name of the extension for computing with it
  std::string_view storage;     // is in the name of the extension for storing it
  int precision;                // of two types, the one with more can hold the other
};

constexpr auto kDataTypes = std::to_array<DataType>({
    {"double", "float64_t", "", "", "rgba32f", "float64", "", 11},
    {"float", "float", "", "", "rgba32f", "", "", 10},
    {"half", "float16_t", "f16", "", "rgba16f", "float16", "16bit", 9},
    {"int8", "int8_t", "i8", "i", "rgba8i", "int8", "8bit", 2},
    {"uint8", "uint8_t", "u8", "u", "rgba8ui", "int8", "8bit", 1},
    {"int16", "int16_t", "i16", "i", "rgba16i", "int16", "16bit", 4},
    {"uint16", "uint16_t", "u16", "u", "rgba16ui", "int16", "16bit", 3},
    {"int32", "int", "i", "i", "rgba32i", "", "", 6},
    {"uint32", "uint", "u", "u", "rgba32ui", "", "", 5},
    {"int64", "int64_t", "i", "i", "rgba32i", "int64", "", 8},
    {"uint64", "uint64_t", "u", "u", "rgba32ui", "int64", "", 7},
    {"bool", "uint8_t", "u8", "u", "rgba8ui", "int8", "8bit", 1},
    {"int", "int", "i", "i", "rgba32i", "", "", 6},
    {"uint", "uint", "u", "u", "rgba32ui", "", "", 5},
});

const DataType* find_data_type(const Value& name) {
  const auto found = std::ranges::find(kDataTypes, name.text(), &DataType::name);
  return found == kDataTypes.end() ? nullptr : &*found;
}

const DataType& data_type(const Value& name) {
  if (const DataType* found = find_data_type(name)) return *found;
  std::vector<std::string_view> known;
  known.reserve(kDataTypes.size());
  for (const DataType& type : kDataTypes) known.push_back(type.name);
  fault("'{}' is not a data type{}", name.text(), did_you_mean(name.text(), known));
}

std::string glsl_scalar(const Value& name) {
  if (const DataType* type = find_data_type(name)) return std::string(type->scalar);
  return !name.text().empty() && is_digit(name.text().back()) ? name.text() + "_t" : name.text();
}

std::string glsl_vector(const Value& name, const Value& size) {
  if (equal(size, 1)) return glsl_scalar(name);
  return fmt::format("{}vec{}", data_type(name).vector_prefix, str(size));
}

std::string texel_vector(const Value& name, const Value& size) {
  return fmt::format("{}vec{}", data_type(name).texel_prefix, str(size));
}

Value texel_type(const Args& a) { return texel_vector(a[0], 4); }

Value texel_component_type(const Args& a) {
  const std::string_view prefix = data_type(a[0]).texel_prefix;
  return prefix.empty() ? "float" : prefix == "i" ? "int" : "uint";
}

std::string opaque_type(const DataType& type, std::string_view kind, int64_t dimensions) {
  if (dimensions != 2 && dimensions != 3) fault("an image has 2 or 3 dimensions");
  return fmt::format("{}{}{}D", type.texel_prefix, kind, dimensions);
}

bool is_buffer(const Value& storage) { return to_lower(storage.text()) == "buffer"; }

std::string storage_name(const Value& storage) {
  std::string name = to_upper(storage.text());
  if (name != "BUFFER" && name != "TEXTURE2D" && name != "TEXTURE3D") {
    fault("the storage type '{}' is not buffer, texture2d or texture3d", storage.text());
  }
  return name;
}

std::string_view access_qualifier(const Value& access) {
  const std::string letters = access.is(Value::Kind::none) ? "rw" : to_lower(access.text());
  if (letters == "r") return "readonly";
  if (letters == "w") return "writeonly";
  if (letters != "rw") fault("the access type '{}' is not r, w or rw", access.text());
  return "";
}

// A slot is a number, or a counter such as B, which this advances.
std::string take_slot(const Value& slot) {
  if (!slot.is(Value::Kind::sequence)) return str(slot);
  const Value number = element_at(slot, 0).defined();
  set_element(slot, 0, apply(Operator::add, number, 1));
  return str(number);
}

// The declarations share their first four arguments: slot, access, name and data type.
Value declare_buffer(const Args& a, const Value& precision, const Value& scalar,
                     const Value& size) {
  const bool of_scalars = scalar.is_unset() || scalar.truthy();
  const std::string vector = glsl_vector(a[3], size);
  return fmt::format(
      "\nlayout(set = 0, binding = {0}) buffer {1} restrict {2} {3}Buffer {{\n    {4} "
      "{3}[];\n}};\n",
      take_slot(a[0]), str(precision), access_qualifier(a[1]), str(a[2]),
      of_scalars ? glsl_scalar(a[3]) : vector);
}

Value declare_image(const Args& a, const Value& precision, int64_t dimensions) {
  const DataType& type = data_type(a[3]);
  return fmt::format("layout(set = 0, binding = {}, {}) uniform {} restrict {} {} {};",
                     take_slot(a[0]), type.image_format, str(precision), access_qualifier(a[1]),
                     opaque_type(type, "image", dimensions), str(a[2]));
}

Value declare_sampler(const Args& a, const Value& precision, int64_t dimensions) {
  return fmt::format("layout(set = 0, binding = {}) uniform {} {} {};", take_slot(a[0]),
                     str(precision), opaque_type(data_type(a[3]), "sampler", dimensions),
                     str(a[2]));
}

Value declare_tensor(const Args& a) {
  const std::string storage = storage_name(a[4]);
  const Value precision = a.get(6, "PRECISION");
  if (storage == "BUFFER") return declare_buffer(a, precision, a[5], a.get(7, 4));
  const auto declare = to_lower(a[1].text()) == "r" ? declare_sampler : declare_image;
  return declare(a, precision, storage == "TEXTURE2D" ? 2 : 3);
}

Value declare_uniform_block(const Args& a) {
  if (a.rest.size() % 2 != 0) fault("layout_declare_ubo() takes a type and a name for each member");
  std::string name;
  std::string members;
  for (size_t i = 0; i < a.rest.size(); i += 2) {
    spend_bytes(str(a.rest[i]).size() + a.rest[i + 1].text().size());
    name += a.rest[i + 1].text() + '_';
    members += fmt::format("  {} {};\n", str(a.rest[i]), a.rest[i + 1].text());
  }
  return fmt::format("\nlayout(set = 0, binding = {}) uniform {} restrict readonly {}UBO {{\n{}}};",
                     take_slot(a[0]), str(a.get(1, "PRECISION")), name, members);
}

Value declare_constant(const Args& a) {
  const std::string& type = a[1].text();
  if (type != "int" && type != "uint" && type != "float" && type != "bool") {
    fault("a specialisation constant is int, uint, float or bool, not '{}'", type);
  }
  return fmt::format("layout(constant_id = {}) const {} {}{};", take_slot(a[0]), type, str(a[2]),
                     a.has(3) ? " = " + str(a[3]) : "");
}

std::string extension_lines(const Value& names, bool for_storage) {
  std::string out = "\n";
  for (const Value& name : names.is_text() ? Items{names} : items_of(names)) {
    const DataType* type = name.is_text() ? find_data_type(name) : nullptr;
    if (type == nullptr || type->arithmetic.empty()) continue;
    if (for_storage && !type->storage.empty()) {
      out += fmt::format("#extension GL_EXT_shader_{}_storage : require\n", type->storage);
    }
    out += fmt::format("#extension GL_EXT_shader_explicit_arithmetic_types_{} : require\n",
                       type->arithmetic);
  }
  return out;
}

Value higher_precision(const Args& a) {
  const Value& name = data_type(a[0]).precision >= data_type(a[1]).precision ? a[0] : a[1];
  return name.text() == "int" || name.text() == "uint" ? Value(name.text() + "32") : name;
}

std::string wgsl_scalar(const Value& name) {
  return name.text() == "half" ? "f16" : name.text() == "float" ? "f32" : name.text();
}

// clang-format off
constexpr auto kGlslHelpers = std::to_array<Builtin>({
  {"buffer_scalar_type", "dtype", [](const Args& a) -> Value { return glsl_scalar(a[0]); }},
  {"buffer_gvec_type", "dtype n", [](const Args& a) -> Value { return glsl_vector(a[0], a[1]); }},
  {"gvec_type", "dtype n", [](const Args& a) -> Value { return texel_vector(a[0], a[1]); }},
  {"texel_type", "dtype", texel_type},
  {"accum_vec_type", "dtype", texel_type},
  {"texel_component_type", "dtype", texel_component_type},
  {"accum_scalar_type", "dtype", texel_component_type},
  {"texel_load_type", "dtype storage_type", [](const Args& a) -> Value {
    return is_buffer(a[1]) ? glsl_vector(a[0], 4) : texel_type(a);
  }},
  {"texel_load_component_type", "dtype storage_type", [](const Args& a) -> Value {
    return is_buffer(a[1]) ? glsl_scalar(a[0]) : texel_component_type(a);
  }},
  {"get_higher_precision_dtype", "dtype_a dtype_b", higher_precision},
  {"layout_declare_buffer", "slot access_type var_name dtype precision? is_scalar_array? vec_size?",
   [](const Args& a) { return declare_buffer(a, a.get(4, "PRECISION"), a[5], a.get(6, 4)); }},
  {"layout_declare_image", "slot access_type var_name dtype precision? image_ndim?",
   [](const Args& a) { return declare_image(a, a.get(4, "PRECISION"), a.get(5, 3).integer()); }},
  {"layout_declare_sampler", "slot access_type var_name dtype precision? access_qualifier? image_ndim?",
   [](const Args& a) { return declare_sampler(a, a.get(4, "PRECISION"), a.get(6, 3).integer()); }},
  {"layout_declare_tensor", "slot access_type var_name dtype storage_type is_scalar_array? precision? vec_size?", declare_tensor},
  {"layout_declare_ubo", "slot * precision?", declare_uniform_block},
  {"layout_declare_spec_const", "slot type_name var_name initial_val?", declare_constant},
  {"define_active_storage_type", "storage_type", [](const Args& a) -> Value { return "#define USING_" + storage_name(a[0]); }},
  {"define_explicit_type_extensions", "dtypes", [](const Args& a) -> Value { return extension_lines(a[0], false); }},
  {"define_required_extensions", "storage_type dtypes", [](const Args& a) -> Value {
    return is_buffer(a[0]) ? extension_lines(a[1], true) : "\n";
  }},
});

constexpr auto kWgslHelpers = std::to_array<Builtin>({
  {"buffer_scalar_type", "dtype", [](const Args& a) -> Value { return wgsl_scalar(a[0]); }},
  {"buffer_gvec_type", "dtype n", [](const Args& a) -> Value {
    return equal(a[1], 1) ? wgsl_scalar(a[0]) : fmt::format("vec{}<{}>", str(a[1]), wgsl_scalar(a[0]));
  }},
  {"accum_scalar_type", "dtype", [](const Args& a) -> Value { return a[0].text() == "half" ? "f32" : wgsl_scalar(a[0]); }},
});

constexpr auto kPositionsByRank = std::to_array<Builtin>({
  {"get_pos[2]", "pos", [](const Args& a) -> Value { return str(a[0]) + ".xy"; }},
  {"get_pos[3]", "pos", [](const Args& a) { return a[0]; }},
});
// clang-format on

ScopePtr scope_of(Builtins helpers) {
  Bindings functions;
  for (const Builtin& helper : helpers) {
    functions.emplace_back(helper.name, Value::function(std::cref(helper)));
  }
  return nested_scope(nullptr, std::move(functions));
}

template <typename Entry>
Value by_data_type(const Entry& entry) {
  Bindings table;
  for (const DataType& type : kDataTypes) table.emplace_back(type.name, entry(type));
  return dict_of(table);
}

template <typename Entry>
Value by_rank(const Entry& entry) {
  return Dict{{{3, entry(3)}, {2, entry(2)}}};
}

Bindings glsl_variables() {
  Budget own;  // or the first variant would pay for all
  const Meter meter(own);
  const auto opaque_types = [](std::string_view kind) {
    return by_rank([&](int64_t rank) {
      return by_data_type([&](const DataType& type) { return opaque_type(type, kind, rank); });
    });
  };
  return {
      {"PRECISION", "highp"},
      {"B", Items{0}},
      {"C", Items{3}},  // constants 0 to 2 are the workgroup's size
      {"IMAGE_T", opaque_types("image")},
      {"SAMPLER_T", opaque_types("sampler")},
      {"IMAGE_FORMAT", by_data_type([](const DataType& type) { return type.image_format; })},
      {"get_pos", by_rank([](size_t rank) { return Value::function(kPositionsByRank[rank - 2]); })},
  };
}

}  // namespace

ScopePtr dollar_helpers(Language language, const NameSet& names) {
  static const ScopePtr kWgsl = scope_of(kWgslHelpers);
  static const ScopePtr kGlsl = scope_of(kGlslHelpers);
  static const Bindings kVariables = glsl_variables();
  if (language == Language::wgsl) return kWgsl;
  // Copying the tables is slow, and a template can change only what it names.
  Bindings variables = kVariables;
  for (auto& [name, value] : variables) {
    if (names.contains(name)) value = deep_copy(value);
  }
  return nested_scope(kGlsl, std::move(variables));
}

}  // namespace shadergen::tool::dialect
