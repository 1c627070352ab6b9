#pragma once

#include <utility>

#include "frontend/wgsl/ast/program.hpp"

namespace shadergen::tool::wgsl {

// A valid program, with a type for each expression and a value for each const-expression. Only
// check() can make one, and nothing can change it.
class CheckedProgram {
 public:
  const Program& program() const { return program_; }

 private:
  friend CheckedProgram check(Program program);
  explicit CheckedProgram(Program program) : program_(std::move(program)) {}

  Program program_;
};

// Checks types, aliasing and uniformity. Throws Error at the first fault.
CheckedProgram check(Program program);

}  // namespace shadergen::tool::wgsl
