// How workloads and their results travel between two processes of the same program.
#pragma once

#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/utility.hpp>

#include "cache/entry.hpp"
#include "execute/dispatch/executor.hpp"

// cereal looks for these in the namespace of each type.
namespace shadergen {

template <typename Archive, typename T>
  requires std::same_as<T, ImageOptions> || std::same_as<T, SamplerOptions> ||
           std::same_as<T, MatrixShape>
void serialize(Archive& archive, T& v) {
  archive(cereal::binary_data(&v, sizeof(v)));
}

template <typename Archive>
void serialize(Archive& archive, DeviceInfo& v) {
  archive(v.name, cereal::binary_data(&v.properties, sizeof(v.properties)), v.vulkan_version,
          v.max_allocation_bytes, v.subgroup_size, v.min_subgroup_size, v.max_subgroup_size,
          v.max_subgroups, v.subgroup_size_varies, v.features, v.matrix_shapes);
}

namespace tool {

template <typename Archive>
void serialize(Archive& archive, Array& v) {
  archive(v.scalar, v.descr, v.shape, v.bytes);
}

template <typename Archive>
void serialize(Archive& archive, BoundArray& v) {
  archive(v.name, v.initial, v.image, v.texels, v.is_storage_buffer, v.poisoned);
}

template <typename Archive>
void serialize(Archive& archive, LoadedKernel& v) {
  archive(v.tables, v.length_is_read);
}

template <typename Archive>
void serialize(Archive& archive, Descriptor& v) {
  archive(v.array, v.sampler);
}

template <typename Archive>
void serialize(Archive& archive, FieldValue& v) {
  size_t count = v.numbers.size();
  archive(v.name, count);
  v.numbers.resize(count, 0);
  for (Number& number : v.numbers) archive(number.real, number.exact, number.is_integer);
}

template <typename Archive>
void serialize(Archive& archive, Dispatch& v) {
  archive(v.kernel, v.values, v.descriptors, v.addresses, v.size, v.in_groups);
}

template <typename Archive>
void serialize(Archive& archive, Workload& v) {
  archive(v.dispatches, v.wanted, v.guards, v.zeros_for_poison);
}

template <typename Archive>
void serialize(Archive& archive, ArrayResult& v) {
  archive(v.values, v.overrun);
}

}  // namespace tool
}  // namespace shadergen
