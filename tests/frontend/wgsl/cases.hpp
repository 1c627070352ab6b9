#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "frontend/wgsl/wgsl.hpp"

namespace shadergen::tool::wgsl {

// In a file under cases/, a case starts at the margin and goes on over indented lines, the last of
// which may be "=> outcome". Lines that start with '#' are comments.
struct Case {
  std::string where;  // file:line
  std::string text;
  std::string outcome;
};

std::vector<Case> read_cases(std::string_view name);

// MAIN stands for the head of an entry point.
Source program(std::string_view text);

// Expects each module to validate.
CompileResult compile_valid(std::string_view text, const Options& options = {});

}  // namespace shadergen::tool::wgsl
