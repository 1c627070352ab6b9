#include "builder/build.hpp"

#include <CLI/CLI.hpp>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "emit/c/symbols.hpp"

namespace shadergen::cli {

Action declare_build(CLI::App& command) {
  struct Flags {
    tool::Request request;
    tool::BuildOptions options;
  };
  const auto flags = std::make_shared<Flags>();
  tool::BuildOptions& options = flags->options;
  tool::Destination& destination = options.destination;
  command.description("Compile kernels, and write a typed C++ header for them");
  command.footer(
      "Examples:\n"
      "  shadergen build shaders -o gen                  writes gen/kernels.hpp and "
      "gen/kernels.cpp\n"
      "  shadergen build gemm.yaml -o gen --emit spv     writes gen/spv/<kernel>.spv\n"
      "  shadergen build shaders -o gen --check          fails if gen is stale");
  add_input_flags(command, flags->request);
  add_path(command, "-o,--output", destination.folder, "The output folder")
      ->required()
      ->type_name("DIR");
  command.add_option("--name", destination.name, "The output files' name (default: kernels)")
      ->type_name("NAME");
  command.add_option("--namespace", options.cpp_namespace, "The C++ namespace (default: the name)")
      ->type_name("NAME");
  command
      .add_option_function<std::vector<std::string>>(
          "--emit", [&](const auto& kinds) { options.emit.kinds = {kinds.begin(), kinds.end()}; },
          "What to write, with commas between (default: cpp)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("KINDS")
      ->check(CLI::IsMember(tool::output_kinds()));
  add_repeatable(command, "--symbols",
                 "For --emit c, each kernel's two names, as in '{}_data,{}_len'",
                 [&](const std::string& patterns) {
                   tool::emission::check_symbol_patterns(patterns);
                   options.emit.symbols = patterns;
                 })
      ->type_name("DATA,LENGTH");
  command.callback([&] {
    if (!options.emit.symbols.empty() && !options.emit.kinds.contains("c")) {
      throw CLI::RequiresError("--symbols", "--emit c");
    }
  });
  add_selection_flags(command, flags->request);
  add_compile_flags(command, flags->request);
  CLI::Option* profile = add_path(command, "--profile", options.profile,
                                  "Refuse kernels that this Vulkan Profiles file rules out");
  command
      .add_option("--profile-name", options.profile_name, "Which profile, if the file has several")
      ->type_name("NAME")
      ->needs(profile);
  command.add_flag("--compress", options.emit.cpp.compress,
                   "Embed with zstd, and unpack on first use");
  command.add_flag("--portable", options.emit.cpp.portable,
                   "Embed as literals, which suits MSVC best");
  command.add_flag("--bin-file", options.emit.cpp.bin_file,
                   "Keep the bytes beside NAME.cpp, which compiles sooner but must not use LTO");
  command.add_flag("--embed-source", options.emit.cpp.embed_source,
                   "Embed each kernel's expanded text too");
  add_path(command, "--depfile", destination.depfile, "Write what was read, for Make or Ninja");
  CLI::Option* stamp = add_path(command, "--stamp", destination.stamp,
                                "Date this file on success; the depfile's target");
  command
      .add_flag("--watch-outputs", destination.watch_outputs,
                "List the outputs' folders in the depfile, so that a deleted file is written again")
      ->needs(stamp);
  add_cache_flags(command, flags->request);
  command.add_flag("--explain", destination.explain, "Say why each kernel was rebuilt");
  command.add_flag("--report", destination.report, "Print bytes and seconds by op and by axis");
  command.add_flag("--keep-going", options.emit.keep_going,
                   "On errors, still write the files of each kernel that compiled");
  command.add_flag("--check", destination.check,
                   "Write nothing; exit with 1 if the folder is stale");

  return [flags, &command] {
    const tool::Destination& to = flags->options.destination;
    settle_request(command, flags->request, to.folder / ".shadergen-cache");
    flags->options.emit.folder = to.folder;
    flags->request.cache.read_only = to.check;
    flags->request.progress = progress_line();
    return show(tool::until_settled([&] { return build(flags->request, flags->options); }),
                to.explain);
  };
}

}  // namespace shadergen::cli
