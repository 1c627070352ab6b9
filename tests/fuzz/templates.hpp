#pragma once

#include <cstdlib>

#include "template/dialects/expansion.hpp"
#include "template/lang/value.hpp"

// What the fuzzers of expressions and of templates share.
namespace shadergen::tool {

inline lang::Bindings sample_params() {
  return {
      {"n", 3}, {"s", "half"}, {"xs", lang::Items{2, 0.5, "a"}}, {"d", lang::dict_of({{"a", 1}})}};
}

inline void check_origins(const Expansion& made) {
  for (size_t at = 0; at < made.output.text.size(); at += 1 + at / 4) {
    const Position from = made.position_of(at);
    if (from.offset > from.source->text.size()) std::abort();
    made.include_chain(at);
  }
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
