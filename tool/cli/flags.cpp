#include <CLI/CLI.hpp>

#include "cli/command.hpp"
#include "platform/crash.hpp"

namespace shadergen::cli {

CLI::Option* add_repeatable(CLI::App& command, const std::string& name, const std::string& help,
                            const std::function<void(const std::string&)>& take) {
  const auto take_all = [=](const std::vector<std::string>& values) {
    try {
      std::ranges::for_each(values, take);
    } catch (const tool::Error& error) {
      throw CLI::ValidationError(name, error.diagnostics().front().text);
    }
  };
  return command.add_option_function<std::vector<std::string>>(name, take_all, help)
      ->allow_extra_args(false);
}

// CLI11's own conversion reads a path as a quoted word, and so cuts it at a space.
CLI::Option* add_path(CLI::App& command, const std::string& name, tool::fs::path& path,
                      const std::string& help) {
  const auto take = [&path, name](const std::string& text) {
    if (text.empty()) throw CLI::ValidationError(name, "the path is empty");
    path = text;
  };
  return command.add_option_function<std::string>(name, take, help)->type_name("FILE");
}

void add_dialect_flag(CLI::App& command, tool::Request& request) {
  add_repeatable(command, "--dialect", tool::dialect_names() + "; a spec's 'dialect:' wins",
                 [&](const std::string& name) { request.dialect = tool::parse_dialect(name, {}); })
      ->type_name("NAME");
}

void add_input_flags(CLI::App& command, tool::Request& request) {
  command
      .add_option_function<std::vector<std::string>>(
          "INPUT", [&](const auto& paths) { request.inputs.assign(paths.begin(), paths.end()); },
          "A spec, a shader, a folder to search for both, or a record of glslc's calls")
      ->required()
      ->type_name("");
  add_repeatable(command, "-I", "Look here for includes and for the shaders that specs name",
                 [&](const std::string& folder) { request.include_dirs.emplace_back(folder); })
      ->type_name("DIR");
  add_repeatable(
      command, "-D", "Give every template a parameter; in a plain shader, a macro",
      [&](const std::string& text) { request.definitions.push_back(tool::parse_definition(text)); })
      ->type_name("KEY=VALUE");
  add_dialect_flag(command, request);
  command.add_option("-j,--jobs", request.jobs, "Threads to use (default: one a core)")
      ->type_name("N")
      ->check(CLI::Range(1, 4096).description(""));
}

void add_selection_flags(CLI::App& command, tool::Request& request) {
  add_repeatable(command, "--only", "Keep the kernels whose names match; * and ? are wildcards",
                 [&](const std::string& glob) { request.only.push_back(glob); })
      ->type_name("GLOB");
  add_repeatable(command, "--only-file",
                 "The same, from a file with a glob on each line, or a tuning file",
                 [&](const std::string& path) { request.only_files.emplace_back(path); })
      ->type_name("FILE");
}

void add_time_limit_flag(CLI::App& command) {
  command
      .add_option_function<unsigned>(
          "--time-limit", tool::set_time_limit,
          fmt::format("CPU time for the GLSL compiler on one kernel (default: {})",
                      tool::kDefaultTimeLimit))
      ->type_name("SECONDS")
      ->check(CLI::Range(1, 1'000'000).description(""));
}

void add_level_flag(CLI::App& command, tool::Request& request) {
  add_repeatable(command, "-O",
                 "auto (default): where it pays; 0: none; 1: inline and unroll; 2, s: as glslc",
                 [&](const std::string& level) {
                   request.compile.optimization = tool::parse_optimization(level);
                   request.level_is_given = true;
                 })
      ->type_name("LEVEL");
}

void add_compile_flags(CLI::App& command, tool::Request& request) {
  tool::CompileOptions& options = request.compile;
  add_level_flag(command, request);
  add_repeatable(command, "--keep-level", "The recorded calls whose level -O does not replace",
                 [&](const std::string& glob) { request.keep_level.push_back(glob); })
      ->type_name("GLOB");
  command.add_flag("-g", options.debug, "Keep names and template lines, for debuggers");
  add_repeatable(
      command, "--target-env", "vulkan1.1 (default) or another; a spec's VK_VERSION wins",
      [&](const std::string& name) { options.vulkan_minor = tool::parse_vulkan_minor(name, {}); })
      ->type_name("ENV");
  command.add_flag("--trusted", options.trusted,
                   "In WGSL, drop index clamps and workgroup zeroing");
  add_time_limit_flag(command);
}

void add_cache_flags(CLI::App& command, tool::Request& request) {
  add_path(command, "--cache-dir", request.cache.folder, "A cache folder, which builds can share")
      ->envname("SHADERGEN_CACHE_DIR")
      ->type_name("DIR");
  command.add_option("--cache-size", request.cache.max_bytes, "The cache's limit (default: 1GB)")
      ->envname("SHADERGEN_CACHE_SIZE")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->type_name("SIZE");
  command.add_flag("--no-cache")->description("Neither read nor write a cache");
}

void settle_request(const CLI::App& command, tool::Request& request,
                    const tool::fs::path& fallback) {
  if (request.cache.folder.empty()) request.cache.folder = fallback;
  if (command.count("--no-cache") != 0) request.cache.folder.clear();
}

}  // namespace shadergen::cli
