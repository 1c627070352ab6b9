#include <CLI/CLI.hpp>
#include <csignal>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "execute/dispatch/statistics.hpp"
#include "execute/test/device_process.hpp"
#include "platform/crash.hpp"
#include "platform/process.hpp"

#ifdef SHADERGEN_MIMALLOC
#include <mimalloc.h>
#endif

namespace shadergen::cli {
namespace {

struct Subcommand {
  const char* name;
  Action (*declare)(CLI::App&);
};

constexpr std::array kSubcommands{
    Subcommand{"build", declare_build},     Subcommand{"list", declare_list},
    Subcommand{"expand", declare_expand},   Subcommand{"inspect", declare_inspect},
    Subcommand{"run", declare_run},         Subcommand{"test", declare_test},
    Subcommand{"tune", declare_tune},       Subcommand{"sanitize", declare_sanitize},
    Subcommand{"devices", declare_devices}, Subcommand{"executorch", declare_executorch},
    Subcommand{"spec", declare_spec},       Subcommand{"extensions", declare_extensions},
};

int show_usage_fault(const CLI::App& app, const CLI::ParseError& error, std::span<char*> words) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  std::string text = error.what();
  if (chosen.empty() && words.size() > 1 && words[1][0] != '-') {
    std::vector<std::string_view> names;
    names.reserve(kSubcommands.size());
    for (const Subcommand& subcommand : kSubcommands) names.emplace_back(subcommand.name);
    text = fmt::format("there is no command '{}'{}", words[1], tool::did_you_mean(words[1], names));
  }
  const std::string command = chosen.empty() ? "" : chosen[0]->get_name() + ' ';
  show({{.text = text, .notes = {{.text = fmt::format("see 'shadergen {}--help'", command)}}}});
  return kWrongUsage;
}

int run_again(std::span<char*> words, const tool::NeedsEnvironment& needs) {
  std::vector<std::string> command(words.begin(), words.end());
  command[0] = tool::path_text(tool::this_program());
  const tool::ExitStatus status =
      tool::ChildProcess({command, needs.variables}).wait_relaying_signals();
  if (status.code == 128 + SIGABRT || status.code == 128 + SIGSEGV)
    throw tool::Error({needs.if_it_crashes});
  return status.code;
}

int run_command_line(int argc, char** argv) {
  if (argc == 2 && argv[1] == tool::kServeDevice) {
    tool::serve_device();
    return kDone;
  }
  CLI::App app("Turns YAML specs and GLSL or WGSL templates into SPIR-V and a typed C++ header.",
               "shadergen");
  app.footer(
      "A spec lists an op's variants, and a shader with no spec is one kernel:\n\n"
      "  scale:                       # uses scale.glsl, in which ${DTYPE} is replaced\n"
      "    forall:\n"
      "      DTYPE: [float, half]     # gives the kernels scale_float and scale_half\n\n"
      "Start with 'shadergen build FOLDER -o OUT'. Each command has a --help of its own.\n"
      "Exit status: 0 done, 1 a fault in the input or on the device, 2 wrong usage.");
  app.set_version_flag("--version", [] {
    return fmt::format("shadergen {} ({})", SHADERGEN_VERSION, tool::toolchain_version());
  });
  // On Windows, a path that starts with a slash would be taken for an option.
  app.allow_windows_style_options(false);
  app.require_subcommand(1);
  std::map<std::string, Action> actions;
  for (const auto& [name, declare] : kSubcommands) {
    actions[name] = declare(*app.add_subcommand(name)->footer(""));
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& asked) {
    std::ostringstream text;
    app.exit(asked, text);
    print(text.str());
    return kDone;
  } catch (const CLI::ParseError& error) {
    return show_usage_fault(app, error, {argv, static_cast<size_t>(argc)});
  }
  try {
    return actions.at(app.get_subcommands()[0]->get_name())();
  } catch (const tool::NeedsEnvironment& needs) {
    return run_again({argv, static_cast<size_t>(argc)}, needs);
  }
}

}  // namespace
}  // namespace shadergen::cli

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only if reporting fails
  using namespace shadergen;
  tool::install_crash_handlers();
#ifdef SHADERGEN_MIMALLOC
  // Its operator new aborts where the standard one calls the handler.
  mi_register_error(
      [](int error, void*) {
        if (error == ENOMEM) tool::exit_out_of_memory();
      },
      nullptr);
#endif
  try {
    return cli::run_command_line(argc, argv);
  } catch (const tool::Error& error) {
    cli::show(error.diagnostics());
  } catch (const std::exception& error) {
    cli::show({{.text = error.what()}});
  }
  return cli::kFault;
}
