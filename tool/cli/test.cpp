#include <CLI/CLI.hpp>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/execution.hpp"
#include "execute/test/report.hpp"

namespace shadergen::cli {
namespace {

// The command as it was given, without what chooses cases or says where results go.
tool::CommandWords command_to_repeat(const CLI::App& command) {
  constexpr std::string_view kLeftOut[] = {"--only", "--only-file",     "--op",    "--case",
                                           "--save", "--subgroup-size", "--junit", "--watch"};
  tool::CommandWords words{command.get_parent()->get_name(), command.get_name()};
  for (const CLI::Option* option : command.get_options()) {
    if (std::ranges::count(kLeftOut, option->get_name()) != 0) continue;
    for (const std::string& value : option->results()) {
      if (!option->get_positional()) words.push_back(option->get_name());
      if (option->get_expected_max() != 0) words.push_back(value);
    }
  }
  return words;
}

void add_test_flags(CLI::App& command, tool::TestOptions& options) {
  add_repeatable(command, "--op", "Test only this op", [&](const std::string& name) {
    options.ops.push_back(name);
  })->type_name("NAME");
  command
      .add_option_function<std::vector<size_t>>(
          "--case", [&](const auto& numbers) { options.cases = {numbers.begin(), numbers.end()}; },
          "Run only the cases with these numbers")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("N,...");
  add_seed_flag(command, options.seed);
  add_path(command, "--save", options.save_folder, "Write each case's tensors here, as .npy files")
      ->type_name("DIR");
  add_device_flag(command, options.device.device);
  command.add_flag("--validate", options.device.validation, "Run under the validation layer");
  add_sanitize_flags(command, options.sanitize, options.subgroups);
  command
      .add_option("--timeout", options.timeout,
                  "For one case on the device or in Python (default: 60)")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.001, 1e6).description(""));
  command
      .add_option("--python", options.python,
                  fmt::format("For references in Python (default: {})", options.python))
      ->envname("SHADERGEN_PYTHON")
      ->type_name("PROGRAM");
}

}  // namespace

Action declare_test(CLI::App& command) {
  struct Flags {
    tool::Request request;
    tool::TestOptions options;
    tool::fs::path junit;
  };
  const auto flags = std::make_shared<Flags>();
  command.description("Run every variant on the cases in its spec, and check the results");
  command.footer(
      "An op's spec needs a 'test' section:\n\n"
      "  scale:\n"
      "    forall: {DTYPE: [float, half]}\n"
      "    test:\n"
      "      cases: {count: [1, 63, 4097], factor: 2.5}\n"
      "      threads: count\n"
      "      inputs: {x: count}\n"
      "      outputs: {y: count}\n"
      "      expect: {\"y[i]\": \"x[i] * factor\"}");
  add_input_flags(command, flags->request);
  add_selection_flags(command, flags->request);
  add_test_flags(command, flags->options);
  add_path(command, "--junit", flags->junit, "Also write the results as JUnit XML");
  command.add_flag("--list")->description("Print the ops that have a test, and run nothing");
  add_watch_flag(command);
  add_compile_flags(command, flags->request);
  add_cache_flags(command, flags->request);

  return [flags, &command] {
    settle_request(command, flags->request);
    if (command.count("--list") != 0) {
      tool::Workspace workspace;
      for (const std::string& op : tested_ops(flags->request, workspace)) print(op + '\n');
      return kDone;
    }
    flags->request.progress = progress_line();
    const tool::CommandWords words = command_to_repeat(command);
    tool::Suite suite(flags->options);
    return run_or_watch(command, [&](tool::Workspace& workspace, tool::Watch& watch) {
      tool::SuiteMessages messages(words);
      const tool::SuiteResult result =
          suite.run(flags->request, workspace, watch,
                    {.on_messages = [](const tool::Diagnostics& some) { show(some); },
                     .on_case = [&](auto sizes) { show(messages.add(sizes)); }});
      show(messages.at_end(result));
      if (!result.device.empty()) print(suite_summary(result));
      if (!flags->junit.empty()) tool::write_file(flags->junit, junit_report(result, words));
      return has_passed(result) ? kDone : kFault;
    });
  };
}

}  // namespace shadergen::cli
