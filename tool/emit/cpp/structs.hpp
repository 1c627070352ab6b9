#pragma once

#include <string>
#include <vector>

#include "emit/cpp/names.hpp"
#include "reflect/interface.hpp"

namespace shadergen::tool::emission {

std::string_view cpp_type(Scalar scalar);

// The C++ structs that mirror one op's blocks. Each is defined once, before its first use.
class Structs {
 public:
  explicit Structs(Scope& types) : types_(types) {}

  // To be called on every block before any type is asked for.
  void survey(const Field& field);

  std::string type_of(const Field& field) { return mirror(field, UINT32_MAX).name; }
  std::string struct_of(const Field& block, std::string_view name);
  // With the padding that its size includes.
  std::string sized_struct_of(const Field& whole, std::string_view name) {
    return define(whole, name, whole.size).name;
  }
  // As large as the array's stride.
  std::string element_of(const Field& array);

  const std::string& definitions() const { return definitions_; }

 private:
  struct Type {
    std::string name;
    uint32_t size;
  };
  struct Defined {
    const Field* field;
    std::string_view wanted_name;
    Type type;
  };

  Type mirror(const Field& field, uint32_t room);
  Type define(const Field& field, std::string_view name, uint32_t size);

  Scope& types_;
  std::vector<const Field*> arrays_of_structs_;
  std::vector<Defined> defined_;
  std::string definitions_;
};

}  // namespace shadergen::tool::emission
