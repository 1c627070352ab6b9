#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shadergen/kernel.hpp"

// What a module asks of its host, as plain data.
namespace shadergen::tool {

// A block, or a part of one.
struct Field {
  std::string name;
  std::string type_name;  // of a struct
  Shape shape = Shape::scalar;
  Scalar scalar = Scalar::none;  // that all of it consists of, or `none`
  bool row_major = false;        // a matrix whose parts are rows
  uint32_t offset = 0;           // from the start of its struct
  uint32_t size = 0;             // a struct ends with its last member
  uint32_t count = 0;  // of elements, columns or components; 0 for an array sized at run time
  uint32_t stride = 0;
  std::vector<Field> parts;  // a struct's members; otherwise the one element, column or component
  std::vector<std::string> count_set_by;  // the constants that change an array's `count`
  bool unused = false;                    // as in FieldInfo

  // Compares only the layouts, so that variants share a struct whatever they do with it.
  friend bool operator==(const Field& a, const Field& b);
};

struct Binding {
  // The variable's name. A block without one goes by its only member's, or else by its own.
  std::string name;
  std::vector<std::string> aliases;  // other variables at the same binding
  uint32_t set = 0;
  uint32_t binding = 0;
  uint32_t count = 1;  // of descriptors; 0 if that is not fixed
  BindingKind kind = BindingKind::storage_buffer;
  Access access = Access::unused;
  Scalar scalar = Scalar::none;  // that a buffer consists of, or that an image yields
  Format format = Format::unknown;
  ImageShape image_shape = ImageShape::d2;
  std::optional<Field> block;  // of a uniform or storage buffer
  bool needs_element = false;  // in its unsized array, as WGSL clamps indices into that
  uint32_t sized_by = 0;  // the step that gives its least size, if a constant or an alias sets that
  bool length_is_read = false;  // the code asks how long its unsized array is
  uint32_t samplers = 0;        // as in BindingInfo
  uint32_t attachment = 0;      // an input attachment's index

  // The array sized at run time that the buffer ends with, or null.
  const Field* unsized_array() const;

  friend bool operator==(const Binding&, const Binding&) = default;
};

struct SpecConstant {
  std::string name;  // "local_size_x" or "constant_7" where the module gives none
  uint32_t id = 0;
  Scalar scalar = Scalar::none;
  bool required = false;  // a WGSL override with no default
  bool derived = false;   // one whose default follows other overrides
  uint64_t default_bits = 0;

  friend bool operator==(const SpecConstant&, const SpecConstant&) = default;
};

// As StageVariableInfo.
struct StageVariable {
  std::string name;
  uint32_t location = 0;
  uint32_t component = 0;
  uint32_t blend_source = 0;
  Scalar scalar = Scalar::none;
  uint32_t rows = 1;
  uint32_t columns = 1;
  uint32_t elements = 0;
  Interpolation interpolation = Interpolation::perspective;
  Sampling sampling = Sampling::center;
  bool per_vertex = false;
  bool per_patch = false;

  uint32_t locations() const;
  // Its type, with no gaps.
  Field field() const;

  friend bool operator==(const StageVariable&, const StageVariable&) = default;
};

// The uints and bools that a module computes from its specialisation constants, and names.
struct ComputedConstants {
  std::vector<Step> steps;
  std::vector<std::string> names;
  std::vector<uint32_t> results;  // the step of each name

  friend bool operator==(const ComputedConstants&, const ComputedConstants&) = default;
};

struct Interface {
  std::string entry_point;
  std::string source_entry_point;  // the function's name before it was compiled
  uint32_t vulkan_version = 0;     // the least that takes the module, as VK_MAKE_API_VERSION
  std::vector<Binding> bindings;   // by set and binding
  std::optional<Field> push;
  std::vector<SpecConstant> constants;  // by id
  std::vector<std::string> features;    // that the device needs, as Vulkan names them; sorted

  // Sizes may depend on the constants, so each is the index of a step.
  std::vector<Step> steps{Step{}};
  std::array<uint32_t, 3> workgroup_size{};
  uint32_t shared_bytes = 0;
  uint32_t push_sized_by = 0;  // as in Binding
  uint32_t overlaps = 0;       // a step: 1 if constants grow an array over what follows it
  std::vector<MatrixProduct> matrix_products;
  std::vector<SizedArray> sized_arrays;
  ComputedConstants computed;  // for specs; the embedded tables leave them out

  Stage stage = Stage::compute;
  std::vector<StageVariable> inputs;  // by location; these three are empty for compute
  std::vector<StageVariable> outputs;
  std::vector<std::string> built_ins;  // that the code uses, as SPIR-V names them; sorted

  // The value of a step with every constant at its default.
  uint64_t by_default(uint32_t step) const;
  // The indices of the constants that a step depends on, in order, and their names.
  std::vector<uint32_t> constants_behind(uint32_t step) const;
  std::vector<std::string> names_behind(uint32_t step) const;
  // That a buffer must have, with every constant at its default.
  uint64_t min_bytes(const Binding& binding) const;

  friend bool operator==(const Interface&, const Interface&) = default;
};

// "f32", "vec3<f32>", "mat3x3<f32>", "array<u32, 4>" or a struct's name.
std::string type_text(const Field& field);
// The default as a number or as true or false.
std::string default_text(const SpecConstant& constant);

// For the cache, whose checksums guard the bytes. `deserialize` throws Error if they end early.
std::string serialize(const Interface& interface);
Interface deserialize(std::string_view bytes);

}  // namespace shadergen::tool
