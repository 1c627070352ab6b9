#include <CLI/CLI.hpp>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "compile/messages.hpp"
#include "project/calls/spec_text.hpp"

namespace shadergen::cli {

Action declare_spec(CLI::App& command) {
  const auto request = std::make_shared<tool::Request>();
  command.description("Print a spec that gives the same kernels as records of glslc's calls");
  command.footer(
      "Its paths start at the working folder. Example:\n"
      "  shadergen spec build/shaders.calls > kernels.yaml");
  command
      .add_option_function<std::vector<std::string>>(
          "RECORD",
          [request](const auto& paths) { request->inputs.assign(paths.begin(), paths.end()); },
          "A .calls file that shadergen-glslc wrote")
      ->required()
      ->type_name("");
  add_selection_flags(command, *request);
  add_level_flag(command, *request);

  return [request] {
    tool::Workspace workspace;
    tool::Cache cache = open_cache(*request);
    const tool::Plan plan = make_plan(*request, workspace, cache);
    if (show(gather_messages(plan, {})) != kDone) return kFault;
    print(spec_of_calls(plan, "."));
    return kDone;
  };
}

}  // namespace shadergen::cli
