#include "base/hash.hpp"
#include "emit/emitter.hpp"

namespace shadergen::tool {

Outputs emit_spv(const EmitterInput& input) {
  Outputs outputs;
  for (const LibraryKernel* kernel : input.library.kernels()) {
    outputs.files.push_back(
        {fmt::format("spv/{}.spv", kernel->name), std::string(bytes_of(kernel->module->spirv))});
  }
  return outputs;
}

}  // namespace shadergen::tool
