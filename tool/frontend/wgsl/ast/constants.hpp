#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "frontend/wgsl/ast/number.hpp"
#include "frontend/wgsl/ast/types.hpp"

namespace shadergen::tool::wgsl {

// A constant is a run of Numbers in the pool: the components of a scalar, vector or matrix, column
// by column, or where each part of an array or structure starts. At 0 lies the zero of every type.
struct Value {
  const Type* type = nullptr;
  uint32_t at = 0;
};

class Constants {
 public:
  uint32_t size() const { return static_cast<uint32_t>(pool_.size()); }

  Value add(const Type* type, std::span<const Number> numbers) {
    const Value value{type, size()};
    pool_.insert(pool_.end(), numbers.begin(), numbers.end());
    return value;
  }

  // A scalar answers for every component, as it does beside a vector in an operation.
  Number component(Value value, uint32_t index = 0) const {
    return pool_[value.at + (value.type->is(TypeKind::scalar) ? 0 : index)];
  }

  Value part(Value value, uint32_t index) const {
    const Type* type = value.type->part(index);
    if (value.at == 0) return {type, 0};
    if (value.type->is_numeric()) return {type, value.at + index * type->rows};
    return {type, static_cast<uint32_t>(pool_[value.at + index].integer)};
  }

 private:
  std::vector<Number> pool_ = std::vector<Number>(16);
};

}  // namespace shadergen::tool::wgsl
