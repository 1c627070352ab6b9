#include <CLI/CLI.hpp>
#include <future>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "platform/folders.hpp"
#include "platform/process.hpp"
#include "platform/terminal.hpp"
#include "sanitize/report/summary.hpp"

namespace shadergen::cli {
namespace {

struct SanitizeFlags {
  tool::report::Settings settings;
  std::vector<tool::fs::path> suppressions;
  std::vector<std::string> command;
};

tool::fs::path find_layer_folder() {
  const tool::fs::path programs = tool::this_program().parent_path();
  const tool::fs::path installed = (programs / SHADERGEN_INSTALLED_LAYER).lexically_normal();
  for (const tool::fs::path& folder : {programs / "layer", installed}) {
    if (tool::file_exists(folder / SHADERGEN_LAYER_NAME ".json")) return folder;
  }
  tool::fail(tool::Location{}, "the sanitizer's Vulkan layer is not in '{}'",
             tool::path_text(installed));
}

std::vector<std::pair<std::string, std::string>> layer_environment(
    const tool::report::Settings& settings) {
  const auto prepend = [](const char* variable, const std::string& item) {
    const std::string old = tool::environment_variable(variable);
    return std::pair(variable, old.empty() ? item : item + tool::kPathListSeparator + old);
  };
  // The loader ignores the second of these if the first is set.
  const char* const path =
      std::getenv("VK_LAYER_PATH") != nullptr ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH";
  return {prepend(path, tool::native_text(find_layer_folder())),
          prepend("VK_INSTANCE_LAYERS", SHADERGEN_LAYER_NAME),
          {tool::report::kSettingsVariable, to_text(settings)}};
}

int sanitize_program(SanitizeFlags flags) {
  std::vector<tool::report::Suppression> suppressions;
  for (const tool::fs::path& file : flags.suppressions) {
    std::ranges::copy(tool::report::parse_suppressions(tool::read_source(file)),
                      std::back_inserter(suppressions));
  }
  tool::report::Summary summary(std::move(suppressions));
  const tool::TemporaryFolder folder;
  tool::report::RecordReader reader(folder.path());
  flags.settings.folder = tool::path_text(folder.path());

  tool::ChildProcess program(
      {.command = flags.command, .environment = layer_environment(flags.settings)});
  auto end = std::async(std::launch::async, [&] { return program.wait_relaying_signals(); });
  for (bool ended = false; !ended;) {
    ended = end.wait_for(std::chrono::milliseconds(20)) == std::future_status::ready;
    show(summary.add(reader.read_new()));
  }
  const tool::ExitStatus status = end.get();

  std::string text = summary.text();
  if (!status.signal.empty()) {
    text += fmt::format("shadergen sanitize: a signal ended the program: {}\n", status.signal);
  } else if (status.code != 0) {
    text += fmt::format("shadergen sanitize: the program's exit status was {}\n", status.code);
  }
  tool::write_to_stream(stderr, text);
  return show(summary.verdict()) != kDone || summary.has_findings() ? kFault : status.code;
}

}  // namespace

Action declare_sanitize(CLI::App& command) {
  const auto flags = std::make_shared<SanitizeFlags>();
  tool::report::Settings& settings = flags->settings;
  command.description("Run a Vulkan program, and check its compute dispatches on the interpreter");
  command.footer(
      "A bound of 0 is no bound.\n"
      "Exit status: 1 on a finding or if nothing was checked, and otherwise the program's.");
  command.add_option("PROGRAM", flags->command, "The program and its arguments, after --")
      ->type_name("")
      ->required();
  command
      .add_option("--subgroup-size", settings.subgroup_size,
                  "Make the device report this size, and check at it")
      ->check(CLI::IsMember({4, 8, 16, 32, 64, 128}))
      ->type_name("N");
  add_repeatable(command, "--only", "Check only the kernels whose name or source file matches",
                 [&](const std::string& glob) { settings.only.push_back(glob); })
      ->type_name("GLOB");
  add_repeatable(command, "--exclude", "Skip the kernels whose name or source file matches",
                 [&](const std::string& glob) { settings.exclude.push_back(glob); })
      ->type_name("GLOB");
  add_repeatable(command, "--suppressions", "A file of findings to leave out, as KIND: PLACE",
                 [flags](const std::string& file) { flags->suppressions.emplace_back(file); })
      ->type_name("FILE");
  const auto add_bound = [&](const char* name, uint64_t& bound, const char* help) {
    command.add_option(name, bound, help)
        ->check(CLI::Range(int64_t{0}, int64_t{1} << 40).description(""))
        ->capture_default_str()
        ->type_name("N");
  };
  add_bound("--max-workgroups", settings.max_workgroups, "Workgroups to check in one dispatch");
  add_bound("--max-repeats", settings.max_repeats,
            "Checks of one pipeline with the same grid, push constants and sizes");
  add_bound("--max-dispatches", settings.max_dispatches, "Checks of one pipeline in all");
  add_bound("--max-memory", settings.max_memory, "MiB for copies of the program's memory");
  add_bound("--max-steps", settings.max_steps, "Loop iterations that one workgroup may take");
  command.add_flag("--ignore-robust-access", settings.ignore_robust_access,
                   "Also report the accesses out of bounds that robust access makes defined");

  return [flags] { return sanitize_program(*flags); };
}

}  // namespace shadergen::cli
