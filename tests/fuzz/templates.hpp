#pragma once

#include <cstdlib>

#include "template/lang/value.hpp"

// What the fuzzers of expressions and of templates share.
namespace shadergen::tool {

inline lang::Bindings sample_params() {
  return {
      {"n", 3}, {"s", "half"}, {"xs", lang::Items{2, 0.5, "a"}}, {"d", lang::dict_of({{"a", 1}})}};
}

// A refusal is no finding, so long as it says what is wrong and where.
template <typename Action>
void may_be_refused(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    const Diagnostic& first = error.diagnostics().front();
    if (first.text.empty() || first.where.line == 0) std::abort();
  }
}

}  // namespace shadergen::tool
