#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

#include "base/diagnostic.hpp"
#include "reflect/interface.hpp"

// cereal looks for these in the namespace of each type.
namespace shadergen {

template <typename Archive>
void serialize(Archive& archive, Step& v) {
  archive(v.op, v.a, v.b, v.c);
}

template <typename Archive>
void serialize(Archive& archive, MatrixProduct& v) {
  archive(v.m, v.n, v.k, v.a, v.b, v.c, v.result);
}

template <typename Archive>
void serialize(Archive& archive, SizedArray& v) {
  archive(v.length, v.bytes);
}

namespace tool {

template <typename Archive>
void serialize(Archive& archive, Field& v) {
  archive(v.name, v.type_name, v.shape, v.scalar, v.row_major, v.offset, v.size, v.count, v.stride,
          v.parts, v.count_set_by, v.unused);
}

template <typename Archive>
void serialize(Archive& archive, Binding& v) {
  archive(v.name, v.aliases, v.set, v.binding, v.count, v.kind, v.access, v.scalar, v.format,
          v.image_shape, v.block, v.needs_element, v.sized_by, v.length_is_read, v.samplers,
          v.attachment);
}

template <typename Archive>
void serialize(Archive& archive, SpecConstant& v) {
  archive(v.name, v.id, v.scalar, v.required, v.derived, v.default_bits);
}

template <typename Archive>
void serialize(Archive& archive, StageVariable& v) {
  archive(v.name, v.location, v.component, v.blend_source, v.scalar, v.rows, v.columns, v.elements,
          v.interpolation, v.sampling, v.per_vertex, v.per_patch);
}

template <typename Archive>
void serialize(Archive& archive, ComputedConstants& v) {
  archive(v.steps, v.names, v.results);
}

template <typename Archive>
void serialize(Archive& archive, Interface& v) {
  archive(v.entry_point, v.source_entry_point, v.vulkan_version, v.bindings, v.push, v.constants,
          v.features, v.steps, v.workgroup_size, v.shared_bytes, v.push_sized_by, v.overlaps,
          v.matrix_products, v.sized_arrays, v.computed, v.stage, v.inputs, v.outputs, v.built_ins);
}

std::string serialize(const Interface& interface) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive{stream}(interface);
  return std::move(stream).str();
}

Interface deserialize(std::string_view bytes) {
  std::istringstream stream{std::string(bytes)};
  Interface interface;
  try {
    cereal::BinaryInputArchive{stream}(interface);
  } catch (const cereal::Exception&) {
    fail(Location{}, "a stored interface is damaged");
  }
  return interface;
}

}  // namespace tool
}  // namespace shadergen
