#include "base/hash.hpp"
#include "emit/emitter.hpp"
#include "platform/files.hpp"

namespace shadergen::tool {

Outputs emit_glslc(const EmitterInput& input) {
  const fs::path folder = real_path(input.options.folder);
  Outputs outputs;
  for (const LibraryKernel* kernel : input.library.kernels()) {
    const fs::path wanted = kernel->output_of_call;
    if (wanted.empty()) {
      fail(kernel->defined_at, "--emit glslc is for recorded calls, and '{}' is not one",
           kernel->name);
    }
    const fs::path inside = real_path(wanted.parent_path()).lexically_relative(folder);
    if (inside.empty() || *inside.begin() == "..") {
      fail(kernel->defined_at, "this call writes {}, which is not in the output folder",
           path_text(wanted));
    }
    outputs.files.push_back({path_text((inside / wanted.filename()).lexically_normal()),
                             std::string(bytes_of(kernel->module->spirv))});
  }
  return outputs;
}

}  // namespace shadergen::tool
