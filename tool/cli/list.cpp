#include <CLI/CLI.hpp>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "compile/messages.hpp"
#include "project/listing.hpp"

namespace shadergen::cli {

Action declare_list(CLI::App& command) {
  const auto request = std::make_shared<tool::Request>();
  command.description("Print the kernels' names, one a line, without compiling them");
  add_input_flags(command, *request);
  add_selection_flags(command, *request);
  command.add_flag("--json")->description(
      "Print each kernel's op, shader and parameters too, as JSON");

  return [request, &command] {
    tool::Workspace workspace;
    tool::Cache cache = open_cache(*request);
    const tool::Plan plan = make_plan(*request, workspace, cache, tool::Expand::for_names);
    if (show(gather_messages(plan, {})) != kDone) return kFault;
    print(command.count("--json") != 0 ? listing_as_json(plan) : listing_as_lines(plan));
    return kDone;
  };
}

}  // namespace shadergen::cli
