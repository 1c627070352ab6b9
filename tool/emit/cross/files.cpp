#include "emit/emitter.hpp"
#include "emit/kernel_faults.hpp"

namespace shadergen::tool {
namespace {

// A kernel that cannot be translated gets an error, and no file.
Outputs emit_in(const CrossTarget& target, const EmitterInput& input) {
  Outputs outputs;
  auto next = input.in_language(target.language).begin();
  for (const LibraryOp& op : input.library.ops) {
    KernelFaults of_op;
    for (const LibraryKernel& kernel : op.kernels) {
      const CrossCompiled& result = *next++;
      if (!result.failure.empty()) {
        of_op.add(kernel,
                  fmt::format("cannot be translated to {}: {}", target.title, result.failure));
        continue;
      }
      outputs.files.push_back(
          {target.file_of(kernel),
           "// Written by shadergen through SPIRV-Cross; edits will be lost.\n" + result.text});
    }
    of_op.report(outputs.messages);
  }
  return outputs;
}

}  // namespace

Outputs emit_msl(const EmitterInput& input) { return emit_in(kMsl, input); }
Outputs emit_hlsl(const EmitterInput& input) { return emit_in(kHlsl, input); }

}  // namespace shadergen::tool
