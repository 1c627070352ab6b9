#include "cli/execution.hpp"

#include <CLI/CLI.hpp>
#include <cmath>

#include "cli/command.hpp"
#include "cli/console.hpp"

namespace shadergen::cli {

CLI::Option* add_tolerance(CLI::App& command, const std::string& name,
                           std::optional<double>& tolerance, const std::string& help) {
  const auto take = [name, &tolerance](double value) {
    if (!std::isfinite(value) || value < 0) {
      throw CLI::ValidationError(name, "a tolerance is a finite number from 0 up");
    }
    tolerance = value;
  };
  return command.add_option_function<double>(name, take, help)->type_name("X");
}

CLI::Option* add_assignments(CLI::App& command, const std::string& name, const std::string& form,
                             std::vector<tool::Assignment>& list, const std::string& help) {
  return add_repeatable(
             command, name, help,
             [&list, form](const std::string& text) {
               const size_t equals = text.find('=');
               if (equals == 0 || equals == std::string::npos || equals + 1 == text.size()) {
                 tool::fail(tool::Location{}, "'{}' should look like {}", text, form);
               }
               list.push_back({text.substr(0, equals), text.substr(equals + 1)});
             })
      ->type_name(form);
}

void add_seed_flag(CLI::App& command, uint64_t& seed) {
  command.add_option("--seed", seed, "For random inputs (default: 1)")->type_name("N");
}

CLI::Option* add_sanitize_flags(CLI::App& command, bool& sanitize,
                                tool::SubgroupChoice& subgroups) {
  add_repeatable(command, "--subgroup-size", "Run at these sizes, or at all that the device offers",
                 [&](const std::string& text) { subgroups = tool::parse_subgroup_choice(text); })
      ->expected(0, 1)
      ->default_str("all")
      ->type_name("[N,...]");
  return command
      .add_flag("--sanitize", sanitize,
                "Run on an interpreter that finds races and other faults, with no device")
      ->excludes("--device", "--validate");
}

void add_watch_flag(CLI::App& command) {
  command.add_flag("--watch")->description("Run again whenever a file that was read changes");
}

int run_or_watch(const CLI::App& command,
                 const std::function<int(tool::Workspace&, tool::Watch&)>& run) {
  for (;;) {
    tool::Workspace workspace;
    tool::Watch watch;
    const int status = run(workspace, watch);
    if (command.count("--watch") == 0) return status;
    print("-- waiting for a change --\n");
    watch.wait(workspace.snapshots());
  }
}

}  // namespace shadergen::cli
