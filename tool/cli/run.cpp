#include "execute/run/run.hpp"

#include <CLI/CLI.hpp>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/execution.hpp"
#include "execute/run/sources.hpp"

namespace shadergen::cli {
namespace {

void add_grid_flags(CLI::App& command, tool::RunOptions& options) {
  const auto add = [&](const std::string& name, bool in_groups, const std::string& help) {
    return add_repeatable(command, name, help,
                          [&options, in_groups](const std::string& text) {
                            options.size = tool::parse_grid(text);
                            options.in_groups = in_groups;
                          })
        ->type_name("X[,Y[,Z]]");
  };
  CLI::Option* threads = add("--threads", false, "How many threads, rounded up to workgroups");
  CLI::Option* groups = add("--groups", true, "Or how many workgroups")->excludes(threads);
  command.add_option("--case", options.case_number, "With neither: this case of the spec's test")
      ->type_name("N")
      ->check(CLI::PositiveNumber.description(""))
      ->excludes(threads, groups);
}

void add_run_flags(CLI::App& command, tool::RunOptions& options) {
  add_grid_flags(command, options);
  add_assignments(
      command, "--bind", "VAR=SOURCE", options.binds,
      "FILE.npy, raw:FILE.npy, random:f32:2x3, zeros:f32:4, poison:f32:8 or sampler:linear");
  add_assignments(command, "--set", "FIELD=VALUE", options.sets,
                  "A push constant, uniform member or specialisation constant");
  add_assignments(command, "--save", "VAR=FILE.npy", options.saves, "Save a result");
  add_assignments(command, "--expect", "VAR=FILE.npy", options.expects,
                  "Compare a result; binds poison if nothing else does");
  command.add_flag("--zero-unset", options.zero_unset, "Members that --set leaves out are zero");
  add_tolerance(command, "--atol", options.tolerance.absolute,
                "Absolute tolerance (default: by the values' size)");
  add_tolerance(command, "--rtol", options.tolerance.relative,
                "Relative tolerance (default: by type)");
  add_seed_flag(command, options.seed);
  CLI::Option* repeat =
      command.add_option("--repeat", options.repeat, "Time this many runs (default: 1)")
          ->type_name("N")
          ->check(CLI::Range(1, 1'000'000).description(""));
  CLI::Option* stats = command.add_flag("--stats", options.statistics,
                                        "Print the driver's registers, spills and occupancy");
  add_device_flag(command, options.device.device);
  command.add_flag("--validate", options.device.validation, "Run under the validation layer");
  add_sanitize_flags(command, options.sanitize, options.subgroups)->excludes(repeat, stats);
  CLI::Option* robust =
      command.add_flag("--robust")
          ->description("Contain accesses outside a buffer or image (the default)");
  command
      .add_flag_callback(
          "--unchecked", [&options] { options.device.robust_access = false; },
          "Run without those bounds checks, for true timings")
      ->excludes(robust);
}

}  // namespace

Action declare_run(CLI::App& command) {
  struct Flags {
    tool::Request request;
    tool::RunOptions options;
  };
  const auto flags = std::make_shared<Flags>();
  command.description("Build one kernel, dispatch it on .npy files, and time it");
  command.footer(
      "VAR is a variable's name or its binding number. 'shadergen inspect' lists both.\n"
      "Without --threads or --groups, the launch and the inputs come from the spec.\n\n"
      "Example:\n"
      "  shadergen run scale.yaml --kernel scale_float --threads 1000 \\\n"
      "      --bind x=x.npy --set count=1000 --set factor=2 --expect y=y.npy --watch");
  add_input_flags(command, flags->request);
  command
      .add_option_function<std::string>(
          "--kernel", [flags](const std::string& name) { flags->request.only = {name}; },
          "Which kernel, if there are several")
      ->type_name("NAME");
  add_run_flags(command, flags->options);
  add_watch_flag(command);
  add_compile_flags(command, flags->request);
  add_cache_flags(command, flags->request);

  return [flags, &command] {
    settle_request(command, flags->request);
    tool::Runner runner(flags->options);
    return run_or_watch(command, [&](tool::Workspace& workspace, tool::Watch& watch) {
      const tool::RunResult result = runner.run(flags->request, workspace, watch);
      print(result.report);
      const int status = show(result.messages);
      return result.lacks_grid ? kWrongUsage : status;
    });
  };
}

}  // namespace shadergen::cli
