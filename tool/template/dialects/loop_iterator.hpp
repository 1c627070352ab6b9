#pragma once

#include <functional>

#include "template/lang/value.hpp"

namespace shadergen::tool::dialect {

// The items of a `for` loop. Each is taken only when it is needed, because the body may change the
// list, or what the loop's filter reads.
class LoopIterator {
 public:
  using Filter = std::function<bool(const lang::Value&)>;

  // `keeps` may be empty.
  LoopIterator(const lang::Value& source, Filter keeps);

  bool has(size_t index);
  // Only where `has` holds.
  lang::Value at(size_t index) const { return taken_[index]; }
  size_t count();

 private:
  void check_columns() const;

  lang::Value list_;
  lang::Items columns_;
  Filter keeps_;
  size_t read_ = 0;
  lang::Items taken_;
};

}  // namespace shadergen::tool::dialect
