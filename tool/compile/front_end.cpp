#include "compile/front_end.hpp"

#include <algorithm>

#include "compile/optimize/debug_lines.hpp"
#include "compile/optimize/validate.hpp"
#include "frontend/wgsl/wgsl.hpp"
#include "project/directives.hpp"

namespace shadergen::tool {
namespace {

FrontEndResult compile_as_wgsl(const Job& job, const CompileOptions& options) {
  FrontEndResult result;
  const Source unit{unit_name(0), job.text->output.text};
  try {
    wgsl::CompileResult compiled = wgsl::compile(unit, {options.trusted, options.debug});
    result.diagnostics = std::move(compiled.diagnostics);
    for (wgsl::EntryPoint& entry : compiled.entry_points) {
      if (options.stage_is_forced && stage_of(entry.model) != options.stage) continue;
      result.modules.push_back(
          {std::move(entry.name), std::move(entry.spirv), std::move(entry.facts)});
    }
    if (result.modules.empty()) {
      fail(Location{unit.path}, "there is no {}entry point",
           options.stage_is_forced ? fmt::format("@{} ", spelling_of(options.stage).pragma) : "");
    }
  } catch (const Error& error) {
    result.diagnostics = error.diagnostics();
  }
  return result;
}

Includer includer_for(IncludeTracker& units) {
  return [&units](const IncludeRequest& request) {
    return std::string_view(units.include(request).text->output.text);
  };
}

// Only the preprocessor can tell which `#pragma shader_stage` holds, and running it first would
// slow every shader. So it runs only once a unit is seen to have those words.
GlslResult compile_in_own_stage(std::string_view text, CompileOptions options,
                                IncludeTracker& units) {
  const Includer includer = includer_for(units);
  const auto may_have_pragma = [&] {
    return !options.stage_is_forced && std::ranges::any_of(units.units(), [](const auto& unit) {
      return unit.text->output.text.find("shader_stage") != std::string::npos;
    });
  };
  if (!may_have_pragma()) {
    GlslResult compiled = compile_glsl(text, options, includer);
    if (!may_have_pragma()) return compiled;
  }
  units.restart();
  options.stage = pragma_stage(text, options, includer).value_or(options.stage);
  units.restart();
  return compile_glsl(text, options, includer);
}

FrontEndResult compile_as_glsl(const Job& job, const CompileOptions& options,
                               IncludeTracker& units) {
  // Left to find this, the compiler prints all its built-in declarations.
  if (after_version(job.text->output.text) == 0) {
    return {
        .diagnostics = {{.where = {unit_name(0), 1},
                         .text = "a GLSL shader must start with a line such as '#version 450'"}}};
  }
  GlslResult compiled = compile_in_own_stage(job.text->output.text, options, units);
  FrontEndResult result{.diagnostics = std::move(compiled.diagnostics)};
  if (!compiled.spirv.empty()) result.modules.push_back({"", std::move(compiled.spirv)});
  return result;
}

FrontEndResult compile_units(const Job& job, const CompileOptions& options, IncludeTracker& units) {
  units.restart();
  return job.owner->language == Language::wgsl ? compile_as_wgsl(job, options)
                                               : compile_as_glsl(job, options, units);
}

}  // namespace

std::optional<PrunedText> pruned_text(const Job& job, IncludeTracker& units, GlslPruner& pruner) {
  if (job.owner->language != Language::glsl || job.options.debug) return std::nullopt;
  units.restart();
  auto pruned = pruner.prune(job.text->output.text, includer_for(units));
  if (pruned && pruned->text.find("shader_stage") != std::string::npos) pruned.reset();
  return pruned;
}

FrontEndResult run_front_end(const Job& job, const CompileOptions& options, IncludeTracker& units) {
  FrontEndResult result = compile_units(job, options, units);
  if (!options.debug) return result;
  for (FrontEndResult::EntryPoint& module : result.modules) {
    module.spirv = relocate_lines(module.spirv, [&](std::string_view file, uint32_t line) {
      const size_t unit = unit_number(file).value_or(0);
      return template_position(units.units()[unit < units.units().size() ? unit : 0], line);
    });
  }
  return result;
}

Diagnostic explain_invalid(const Job& job, IncludeTracker& units) {
  CompileOptions options = job.options;
  options.debug = true;
  Diagnostic fault{.text = "the validator gave no reason"};
  for (const FrontEndResult::EntryPoint& module : compile_units(job, options, units).modules) {
    if (auto found = validate(module.spirv, options)) fault = *std::move(found);
  }
  fault.text = "this compiles, but to SPIR-V that does not validate: " + fault.text;
  return fault;
}

}  // namespace shadergen::tool
