// What the commands that run kernels share.
#pragma once

#include <CLI/App.hpp>
#include <optional>

#include "execute/dispatch/subgroup_sizes.hpp"
#include "execute/launch/watch.hpp"
#include "execute/run/options.hpp"

namespace shadergen::cli {

// Refuses NaN and infinity, under which every result would pass.
CLI::Option* add_tolerance(CLI::App& command, const std::string& name,
                           std::optional<double>& tolerance, const std::string& help);
// Each use gives one NAME=VALUE, which `form` shows.
CLI::Option* add_assignments(CLI::App& command, const std::string& name, const std::string& form,
                             std::vector<tool::Assignment>& list, const std::string& help);
void add_seed_flag(CLI::App& command, uint64_t& seed);
// --subgroup-size, and --sanitize, which it returns. It comes after --device and --validate.
CLI::Option* add_sanitize_flags(CLI::App& command, bool& sanitize, tool::SubgroupChoice& subgroups);
void add_watch_flag(CLI::App& command);

// Gives the exit status of one run. With --watch it never returns, and runs again after each
// change.
int run_or_watch(const CLI::App& command,
                 const std::function<int(tool::Workspace&, tool::Watch&)>& run);

}  // namespace shadergen::cli
