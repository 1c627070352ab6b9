#pragma once

#include <CLI/App.hpp>
#include <functional>

#include "project/request.hpp"

namespace shadergen::cli {

inline constexpr int kDone = 0;
inline constexpr int kFault = 1;
inline constexpr int kWrongUsage = 2;

// Runs once the command line has been parsed, and gives the exit status. May throw tool::Error.
using Action = std::function<int()>;

// Each declares its subcommand's description and flags.
Action declare_build(CLI::App& command);
Action declare_list(CLI::App& command);
Action declare_expand(CLI::App& command);
Action declare_executorch(CLI::App& command);
Action declare_inspect(CLI::App& command);
Action declare_run(CLI::App& command);
Action declare_test(CLI::App& command);
Action declare_tune(CLI::App& command);
Action declare_sanitize(CLI::App& command);
Action declare_devices(CLI::App& command);
Action declare_spec(CLI::App& command);
Action declare_extensions(CLI::App& command);

CLI::Option* add_path(CLI::App& command, const std::string& name, tool::fs::path& path,
                      const std::string& help);
// Each use of the flag takes one value, so that an INPUT may follow it. An Error from `take` is
// wrong usage.
CLI::Option* add_repeatable(CLI::App& command, const std::string& name, const std::string& help,
                            const std::function<void(const std::string&)>& take);
// --device.
CLI::Option* add_device_flag(CLI::App& command, std::string& device);
// --dialect.
void add_dialect_flag(CLI::App& command, tool::Request& request);
// INPUT..., -I, -D, --dialect and -j.
void add_input_flags(CLI::App& command, tool::Request& request);
// --only and --only-file.
void add_selection_flags(CLI::App& command, tool::Request& request);
// --time-limit.
void add_time_limit_flag(CLI::App& command);
// -O.
void add_level_flag(CLI::App& command, tool::Request& request);
// -O, -g, --target-env, --trusted and --time-limit.
void add_compile_flags(CLI::App& command, tool::Request& request);
// --cache-dir, --cache-size and --no-cache.
void add_cache_flags(CLI::App& command, tool::Request& request);
// For a command that compiles, and so has those flags: applies --no-cache, or `fallback` if no
// folder was given.
void settle_request(const CLI::App& command, tool::Request& request,
                    const tool::fs::path& fallback = {});

}  // namespace shadergen::cli
