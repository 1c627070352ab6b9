#include "base/hash.hpp"
#include "emit/emitter.hpp"

namespace shadergen::tool {

Outputs emit_glslc(const EmitterInput& input) {
  namespace fs = std::filesystem;
  const fs::path folder = fs::weakly_canonical(fs::absolute(input.options.folder));
  Outputs outputs;
  for (const LibraryKernel* kernel : input.library.kernels()) {
    const fs::path wanted = kernel->output_of_call;
    if (wanted.empty()) {
      fail(kernel->defined_at, "--emit glslc is for recorded calls, and '{}' is not one",
           kernel->name);
    }
    const fs::path inside = fs::weakly_canonical(wanted.parent_path()).lexically_relative(folder);
    if (inside.empty() || *inside.begin() == "..") {
      fail(kernel->defined_at, "this call writes {}, which is not in the output folder",
           wanted.string());
    }
    outputs.files.push_back({(inside / wanted.filename()).lexically_normal().generic_string(),
                             std::string(bytes_of(kernel->module->spirv))});
  }
  return outputs;
}

}  // namespace shadergen::tool
