#include <CLI/CLI.hpp>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "compile/compilation.hpp"
#include "compile/optimize/disassemble.hpp"
#include "describe/describe.hpp"

namespace shadergen::cli {

Action declare_inspect(CLI::App& command) {
  const auto request = std::make_shared<tool::Request>();
  command.description("Print kernels' bindings, block layouts, constants, sizes and needs");
  command.footer(
      "Examples:\n"
      "  shadergen inspect gemm.yaml --only gemm_half_4\n"
      "  shadergen inspect scale.wgsl -g --disassemble     -g keeps the names and lines");
  add_input_flags(command, *request);
  add_selection_flags(command, *request);
  add_compile_flags(command, *request);
  add_cache_flags(command, *request);
  command.add_flag("--disassemble")->description("Print each module's SPIR-V too");

  return [request, &command] {
    settle_request(command, *request);
    request->progress = progress_line();
    tool::Workspace workspace;
    const tool::Compilation compilation = plan_and_compile(*request, workspace);
    if (show(compilation.messages) != kDone) return kFault;
    const bool with_code = command.count("--disassemble") != 0;
    std::string_view gap;
    for (const tool::LibraryOp& op : compilation.library.ops) {
      for (const tool::LibraryKernel& kernel : op.kernels) {
        print(fmt::format("{}{}", std::exchange(gap, "\n"), describe(kernel)));
        if (with_code) print('\n' + tool::disassemble(kernel.module->spirv));
      }
    }
    return kDone;
  };
}

}  // namespace shadergen::cli
