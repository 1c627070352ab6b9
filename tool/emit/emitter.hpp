#pragma once

#include "base/memo.hpp"
#include "emit/cross/cross.hpp"
#include "emit/emit.hpp"

namespace shadergen::tool {

// What each emitter is given. None changes it, so they can run in any order.
class EmitterInput {
 public:
  EmitterInput(const Library& of, EmitOptions wanted, unsigned jobs = 0)
      : library(of), options(std::move(wanted)), jobs_(jobs) {}

  // One for each kernel, in the library's order. They are made once, whichever emitters ask.
  const std::vector<CrossCompiled>& in_language(CrossLanguage language) const {
    return cross_compiled_.get(language, [&] { return cross_compile(library, language, jobs_); });
  }

  const Library& library;
  const EmitOptions options;

 private:
  unsigned jobs_;
  mutable Memo<CrossLanguage, std::vector<CrossCompiled>> cross_compiled_;
};

#define EMITTER(kind, scope) Outputs emit_##kind(const EmitterInput& input);
#include "emit/emitters.def"
#undef EMITTER

}  // namespace shadergen::tool
