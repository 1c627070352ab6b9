#include "execute/tune/tune.hpp"

#include <CLI/CLI.hpp>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/execution.hpp"
#include "execute/launch/catalogue.hpp"

namespace shadergen::cli {

Action declare_tune(CLI::App& command) {
  struct Flags {
    tool::Request request;
    tool::tune::TuneOptions options;
    DeviceOptions device;
    tool::fs::path output;
    size_t top = 10;
  };
  const auto flags = std::make_shared<Flags>();
  tool::tune::TuneOptions& options = flags->options;
  command.description("Time an op's variants and constants on the device, and keep the fastest");
  command.footer(
      "The op's spec needs a 'tune' section, which gives the problem and what to try.\n\n"
      "Examples:\n"
      "  shadergen tune gemm.yaml                                 prints the ranking\n"
      "  shadergen tune gemm.yaml --problem M=64 -o tuning.txt    files the winner too");
  add_input_flags(command, flags->request);
  command.add_option("--op", options.name, "What to tune, if the specs have several")
      ->type_name("NAME");
  add_repeatable(command, "--problem", "Replace one of the problem's values",
                 [&](const std::string& text) {
                   const tool::Definition given = tool::parse_definition(text);
                   define(options.problem, given.macro.name, given.value);
                 })
      ->type_name("KEY=VALUE");
  add_path(command, "-o,--output", flags->output, "Add the winner to this tuning file");
  command.add_option("--reference", options.reference, "Compare with this (default: the first)")
      ->type_name("KERNEL");
  add_tolerance(command, "--tolerance", options.tolerance,
                "The relative L2 difference that passes (default: by type)");
  command.add_option("--budget", options.budget, "The most candidates to run (default: 100)")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000).description(""));
  command.add_option("--top", flags->top, "Rows of the table (default: 10)")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000).description(""));
  add_device_flag(command, flags->device.device);
  add_selection_flags(command, flags->request);
  add_compile_flags(command, flags->request);
  add_cache_flags(command, flags->request);

  return [flags, &command] {
    // A file that cannot be added to is refused before the search, and not after it.
    const auto filed = [&] {
      return tool::file_exists(flags->output) ? Tuning::load(tool::path_text(flags->output))
                                              : Tuning();
    };
    filed();
    settle_request(command, flags->request);
    flags->options.progress = flags->request.progress = progress_line();
    tool::Workspace workspace;
    tool::Cache cache = open_cache(flags->request);
    const tool::Compilation compilation =
        compile_to_run(make_plan(flags->request, workspace, cache), flags->request, cache, false);
    if (show(compilation.messages) != kDone) return kFault;

    tool::DeviceExecutor device(flags->device, flags->request.jobs);
    const tool::tune::TuneResult result = tune(compilation, device, flags->options);
    print(ranking(result, flags->top));
    if (!flags->output.empty()) {
      Tuning tuning = filed();
      tuning.set(result.winner);
      tool::write_if_changed(flags->output, tuning.text());
    }
    return kDone;
  };
}

}  // namespace shadergen::cli
