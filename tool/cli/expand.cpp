#include <CLI/CLI.hpp>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "compile/messages.hpp"

namespace shadergen::cli {

Action declare_expand(CLI::App& command) {
  const auto request = std::make_shared<tool::Request>();
  command.description("Print the shader text that the templates expand to");
  command.footer("Example:\n  shadergen expand gemm.yaml --only gemm_half_4");
  add_input_flags(command, *request);
  add_selection_flags(command, *request);

  return [request] {
    tool::Workspace workspace;
    tool::Cache cache = open_cache(*request);
    const tool::Plan plan = make_plan(*request, workspace, cache);
    if (show(gather_messages(plan, {})) != kDone) return kFault;
    const auto is_wanted = [](const tool::Job& job) { return !job.kernels.empty(); };
    const bool several = std::ranges::count_if(plan.jobs, is_wanted) > 1;
    for (const tool::Job& job : plan.jobs) {
      if (!is_wanted(job)) continue;
      const std::string& text = job.text->output.text;
      print(several ? fmt::format("// ==== {} ====\n{}{}", job.variant->name, text,
                                  text.ends_with('\n') ? "" : "\n")
                    : text);
    }
    return kDone;
  };
}

}  // namespace shadergen::cli
