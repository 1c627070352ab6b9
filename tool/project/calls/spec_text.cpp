#include "project/calls/spec_text.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include <fmt/ranges.h>
#include "base/text.hpp"
#include "platform/process.hpp"
#include "project/calls/calls.hpp"
#include "spec/yaml_scalar.hpp"
#include "template/lang/lang.hpp"

namespace shadergen::tool {
namespace {

using Settings = std::map<std::string, std::string>;  // values are YAML

// In quotes, unless YAML reads it back as it stands.
std::string scalar(const std::string& text) {
  const auto is_plain = [](char c) { return is_word_char(c) || c == '.' || c == '/'; };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) {
    const lang::Value value = spec::plain_scalar(text);
    if ((value.is(lang::Value::Kind::text) || value.is(lang::Value::Kind::integer)) &&
        to_text(value) == text)
      return text;
  }
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string from_folder(const fs::path& path, const fs::path& folder) {
  return path_text(real_path(path).lexically_proximate(real_path(folder)));
}

// Those that a spec has no key for.
std::vector<std::string> flags_of(const Job& job, const fs::path& folder) {
  std::vector<std::string> flags;
  flags.reserve(job.owner->search_path.size() + 1);
  for (const fs::path& path : job.owner->search_path) {
    flags.push_back("-I" + from_folder(path, folder));
  }
  if (job.options.debug) flags.emplace_back("-g");
  return flags;
}

Settings settings_of(const Job& job) {
  constexpr std::array<std::string_view, 10> kTaken{"NAME",       "VARIANT_NAME",
                                                    "VK_VERSION", "SUBGROUP_SIZE",
                                                    "forall",     "generate_variant_forall",
                                                    "requires",   "optimize",
                                                    "stage",      "prelude"};
  const Location& where = job.variant->defined_at;
  const glslc::Call* call = call_of(job);
  if (call == nullptr) fail(where, "this is not a recorded call");
  if (call->spirv_minor) fail(where, "a spec has no key for --target-spv");
  Settings settings{{"VK_VERSION", fmt::format("\"1.{}\"", call->vulkan_minor)}};
  for (const auto& [name, value] : call->macros) {
    if (!is_identifier(name) || std::ranges::count(kTaken, name) != 0) {
      fail(where, "a spec cannot define the macro '{}'", name);
    }
    settings[name] = scalar(value);
  }
  return settings;
}

// Each one's most common value. Null leaves a macro undefined.
Settings defaults_of(std::vector<Settings>& variants) {
  Settings defaults;
  for (const Settings& settings : variants) defaults.insert(settings.begin(), settings.end());
  for (auto& [name, usual] : defaults) {
    std::map<std::string, size_t> counts;
    for (Settings& settings : variants) ++counts[settings.try_emplace(name, "null").first->second];
    usual = std::ranges::max_element(counts, {}, [](const auto& one) { return one.second; })->first;
  }
  return defaults;
}

std::string op_text(std::span<const Job> jobs, const fs::path& folder) {
  const Template& owner = *jobs[0].owner;
  std::vector<Settings> variants;
  variants.reserve(jobs.size());
  for (const Job& job : jobs) variants.push_back(settings_of(job));
  const Settings defaults = defaults_of(variants);
  const CompileOptions& first = jobs[0].options;
  const bool one_level = std::ranges::all_of(
      jobs, [&](const Job& job) { return job.options.optimization == first.optimization; });

  std::string text = fmt::format("\n{}:\n  source: {}\n  dialect: plain\n", scalar(owner.op.name),
                                 scalar(from_folder(owner.source->path, folder)));
  if (first.stage_is_forced) text += fmt::format("  stage: {}\n", spelling_of(first.stage).pragma);
  if (one_level && first.optimization != Optimization::automatic) {
    text += fmt::format("  optimize: {}\n", level_name(first.optimization));
  }
  text += "  params:\n";
  std::vector<std::string> macros;
  for (const auto& [name, value] : defaults) {
    text += fmt::format("    {}: {}\n", scalar(name), value);
    if (name != "VK_VERSION") macros.push_back(scalar(name));
  }
  if (!macros.empty()) text += fmt::format("  defines: [{}]\n", fmt::join(macros, ", "));
  if (jobs.size() == 1 && jobs[0].variant->name == owner.op.name) return text;
  text += "  variants:\n";
  for (size_t i = 0; i < jobs.size(); ++i) {
    text += "    - {NAME: " + scalar(jobs[i].variant->name);
    for (const auto& [name, value] : variants[i]) {
      if (value != defaults.at(name)) text += fmt::format(", {}: {}", scalar(name), value);
    }
    const Optimization level = jobs[i].options.optimization;
    if (!one_level && level != Optimization::automatic) {
      text += fmt::format(", optimize: {}", level_name(level));
    }
    text += "}\n";
  }
  return text;
}

}  // namespace

std::string spec_of_calls(const Plan& plan, const fs::path& folder) {
  const Job& first = plan.jobs.at(0);
  const std::vector<std::string> flags = flags_of(first, folder);
  std::string text = "# Made from a record of glslc's calls.\n";
  if (!flags.empty()) {
    text += fmt::format("# In this folder, build it with: {}\n",
                        replace_all(command_text(flags), "\n", "\n# "));
  }
  for (auto start = plan.jobs.begin(); start != plan.jobs.end();) {
    const auto end = std::find_if(start, plan.jobs.end(),
                                  [&](const Job& job) { return job.owner != start->owner; });
    for (const Job& job : std::span(start, end)) {
      if (job.options.debug == first.options.debug &&
          job.owner->search_path == first.owner->search_path) {
        continue;
      }
      throw Error(Diagnostic{
          .where = job.variant->defined_at,
          .text = "one spec cannot hold calls that differ in -I or -g; choose some with --only",
          .notes = {{first.variant->defined_at, "the other is here"}}});
    }
    text += op_text({start, end}, folder);
    start = end;
  }
  return text;
}

}  // namespace shadergen::tool
