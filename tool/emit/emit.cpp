#include "emit/emit.hpp"

#include <algorithm>

#include "emit/emitter.hpp"

namespace shadergen::tool {
namespace {

enum class EmitterScope {
  whole_library,  // its files would be wrong if a kernel were missing
  each_kernel,    // its files are in a folder named like it, and each stands alone
};

struct Emitter {
  const char* kind;
  EmitterScope scope;
  Outputs (*emit)(const EmitterInput&);
};

constexpr Emitter kEmitters[] = {
#define EMITTER(kind, scope) {#kind, EmitterScope::scope, emit_##kind},
#include "emit/emitters.def"
#undef EMITTER
};

void append(Outputs more, Outputs& to) {
  std::ranges::move(more.files, std::back_inserter(to.files));
  std::ranges::move(more.messages, std::back_inserter(to.messages));
}

Outputs run_emitters(EmitterScope scope, const EmitterInput& input) {
  Outputs all;
  for (const Emitter& emitter : kEmitters) {
    if (emitter.scope == scope && input.options.kinds.contains(emitter.kind)) {
      append(emitter.emit(input), all);
    }
  }
  return all;
}

}  // namespace

std::vector<std::string> output_kinds() {
  std::vector<std::string> kinds;
  for (const Emitter& emitter : kEmitters) kinds.emplace_back(emitter.kind);
  return kinds;
}

Outputs emit(const Library& library, const EmitOptions& options, bool has_failed, unsigned jobs) {
  const EmitterInput input(library, options, jobs);
  Outputs of_kernels = run_emitters(EmitterScope::each_kernel, input);
  if (!has_failed && !has_error(of_kernels.messages)) {
    Outputs all = run_emitters(EmitterScope::whole_library, input);
    append(std::move(of_kernels), all);
    return all;
  }
  if (!options.keep_going) return {.messages = std::move(of_kernels.messages)};
  for (const Emitter& emitter : kEmitters) {
    if (emitter.scope == EmitterScope::each_kernel) {
      of_kernels.partial_folders.push_back(fmt::format("{}/", emitter.kind));
    }
  }
  return of_kernels;
}

}  // namespace shadergen::tool
