#pragma once

#include <cereal/archives/binary.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

#include "cache/cache.hpp"

// Typed entries. The cache's writer stands for their layout.
namespace shadergen::tool {

template <typename Archive>
void serialize(Archive& archive, Hash& value) {
  archive(value.high, value.low);
}

template <typename Archive>
void serialize(Archive& archive, Location& value) {
  archive(value.file, value.line, value.column, value.line_text);
}

template <typename Archive>
void serialize(Archive& archive, Note& value) {
  archive(value.where, value.text);
}

template <typename Archive>
void serialize(Archive& archive, Diagnostic& value) {
  archive(value.severity, value.where, value.text, value.notes);
}

template <typename T>
std::string pack(const T& value) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive{stream}(value);
  return std::move(stream).str();
}

template <typename T>
T unpack(std::string bytes) {
  std::istringstream stream(std::move(bytes));
  T value;
  cereal::BinaryInputArchive{stream}(value);
  return value;
}

template <typename T>
void put_entry(Cache& cache, Hash key, const T& value) {
  cache.put(key, pack(value));
}

template <typename T>
std::optional<T> get_entry(const Cache& cache, Hash key) {
  std::optional<std::string> bytes = cache.get(key);
  if (!bytes) return std::nullopt;
  return unpack<T>(*std::move(bytes));
}

}  // namespace shadergen::tool
