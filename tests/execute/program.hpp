#pragma once

#include <gmock/gmock.h>

#include "execute/arrays/npy.hpp"
#include "support/scratch.hpp"

namespace shadergen::tool {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

// One row, unless `shape` is given.
template <typename T>
Array array_of(const std::vector<T>& values, std::vector<uint64_t> shape = {}) {
  if (shape.empty()) shape = {1, values.size()};
  Array array = zeros(kScalarOf<T>, std::move(shape));
  array.bytes.assign(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
  return array;
}

// Runs the program in a folder of its own, which holds scale.yaml and scale.glsl.
class Program : public testing::Test {
 protected:
  Program();

  // Gives "exit N\n" and then all that it printed.
  std::string shadergen(std::string_view arguments, std::string_view environment = "") const;
  // `text` follows "#version 450".
  void write_kernel(const std::string& name, std::string_view text) const;

  template <typename T>
  void save(const std::string& name, const std::vector<T>& values,
            std::vector<uint64_t> shape = {}) const {
    scratch.write(name, to_npy(array_of(values, std::move(shape))));
  }
  std::vector<double> load(const std::string& name) const;

  Scratch scratch;
};

std::vector<double> values_of(const Array& array);

}  // namespace shadergen::tool
