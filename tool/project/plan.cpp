#include "project/plan.hpp"

#include <algorithm>
#include <atomic>
#include <map>

#include <fmt/ranges.h>
#include "base/distinct_names.hpp"
#include "base/text.hpp"
#include "frontend/glsl/glsl.hpp"
#include "platform/parallel.hpp"
#include "project/calls/calls.hpp"
#include "project/directives.hpp"
#include "project/file_kind.hpp"
#include "project/include_graph.hpp"
#include "project/parameter_use.hpp"
#include "project/prelude.hpp"
#include "project/selection.hpp"
#include "project/wgsl_jobs.hpp"
#include "spec/macros.hpp"
#include "template/lang/lang.hpp"
#include "template/lang/parse_number.hpp"

namespace shadergen::tool {
namespace {

// Asking the compiler means starting it, which takes longer than a small rebuild.
bool has_extension(Cache& cache, const std::string& name) {
  const Hash key = hash("extension " + name);
  if (const auto known = cache.get(key)) return *known == "yes";
  const bool has = glsl_has_extension(name);
  cache.put(key, has ? "yes" : "no");
  return has;
}

// Takes out the jobs that need what the compiler lacks, with one notice for all of them.
void leave_out_unsupported(Cache& cache, Plan& plan, std::vector<std::string_view>& names) {
  std::map<std::string, bool> supported;
  const size_t left_out = std::erase_if(plan.jobs, [&](const Job& job) {
    const bool lacking =
        std::ranges::any_of(job.variant->required_extensions, [&](const std::string& name) {
          if (!supported.contains(name)) supported[name] = has_extension(cache, name);
          return !supported[name];
        });
    if (lacking) names.push_back(job.variant->name);
    return lacking;
  });
  if (left_out == 0) return;
  std::vector<std::string_view> missing;
  for (const auto& [name, has] : supported) {
    if (!has) missing.push_back(name);
  }
  plan.notices.push_back({.severity = Severity::note,
                          .text = fmt::format("left out {} variant{} for lack of {} in {}",
                                              left_out, left_out == 1 ? "" : "s",
                                              fmt::join(missing, ", "), toolchain_version())});
}

void read_stage(Job& job) {
  const Variant& variant = *job.variant;
  CompileOptions& options = job.options;
  options.stage_is_forced = !variant.stage.empty();
  options.stage = options.stage_is_forced ? parse_stage(variant.stage, variant.defined_at)
                                          : stage_by_ending(job.owner->source->path);
  job.kernels[0].stage = options.stage;
  // The stages after compute need SPIR-V 1.4.
  if (options.stage > Stage::compute) options.vulkan_minor = std::max(options.vulkan_minor, 2U);
}

void read_settings(Job& job) {
  read_stage(job);
  const Variant& variant = *job.variant;
  const auto setting = [&](std::string_view name) -> std::optional<std::string> {
    const lang::Value* value = find(variant.params, name);
    if (value == nullptr || value->is(lang::Value::Kind::none)) return std::nullopt;
    return to_text(*value);
  };
  if (!variant.optimize.empty()) job.options.optimization = parse_optimization(variant.optimize);
  if (const auto version = setting("VK_VERSION")) {
    job.options.vulkan_minor = parse_vulkan_minor(*version, variant.defined_at);
  }
  if (const auto text = setting("SUBGROUP_SIZE")) {
    const int64_t size = lang::parse_integer(*text, 10).value_or(-1);
    if (size < 0 || size > 128 || (size & (size - 1)) != 0) {
      fail(variant.defined_at, "SUBGROUP_SIZE must be 0 or a power of two up to 128, not {}",
           *text);
    }
    job.subgroup_size = static_cast<uint32_t>(size);
  }
}

MacroValues macros_for(const Request& request, ParameterUse* use, const Job& job) {
  const Op& op = job.owner->op;
  const Variant& variant = *job.variant;
  lang::Budget budget;
  std::map<std::string, std::optional<std::string>> macros;
  if (use != nullptr) macros = use->macros(*job.owner, variant, budget);
  // As with glslc. In WGSL a -D must not take the place of a name that the shader declares.
  const bool gets_every_flag =
      job.dialect == &dialect::kPlain && job.owner->language == Language::glsl;
  for (const auto& [macro, value] : request.definitions) {
    // It keeps its spelling, unless the spec has a stronger value or a rule of its own for it.
    const lang::Value* own = find(variant.params, macro.name);
    const bool holds =
        is_variants_name(macro.name) || to_repr(*own, budget) == to_repr(value, budget);
    const bool is_specs_switch =
        job.owner->has_spec && value.is(lang::Value::Kind::boolean) && macros.contains(macro.name);
    if (holds && !is_specs_switch && std::ranges::count(op.defines, macro.name) == 0 &&
        (gets_every_flag || macros.contains(macro.name))) {
      macros[macro.name] = macro.value;
    }
  }
  for (const Macro& macro : macros_of(op, variant, budget)) macros[macro.name] = macro.value;
  MacroValues defined;
  for (const auto& [name, value] : macros) {
    if (value) defined[name] = checked_macro(name, *value, variant.defined_at).value;
  }
  return defined;
}

// The macros go into the text, so that it alone gives the kernel, here and in any other compiler.
void add_macros(const MacroValues& macros, Job& job) {
  if (macros.empty()) return;
  std::string lines;
  for (const auto& [name, value] : macros) lines += fmt::format("#define {} {}\n", name, value);
  Expansion spliced = *job.text;
  spliced.insert(after_version(spliced.output.text), lines);
  spliced.hash = hash(spliced.output.text);
  job.text = std::make_shared<const Expansion>(std::move(spliced));
}

void expand_job(const Request& request, const Project& project, ParameterUse* use, Job& job) {
  TemplateLoader& loader = *project.loader;
  const Template& owner = *job.owner;
  read_settings(job);
  job.dialect_is_named = loader.named_dialect(owner, *owner.source) != nullptr;
  job.dialect = loader.dialect_of(owner, *owner.source, job.variant->params);
  job.text = loader.expand(owner, *owner.source, job.dialect, job.variant->params);
  if (const glslc::Call* call = call_of(job)) return apply_call(*call, request, job);
  if (!owner.preludes.empty()) job.text = with_preludes(project, job);
  const MacroValues macros = macros_for(request, use, job);
  if (owner.language == Language::glsl) return add_macros(macros, job);
  preprocess_job(project, macros, job);
  name_entry_points(job);
}

void expand_jobs(const Request& request, const Project& project, ParameterUse* use,
                 std::vector<Job>& jobs, Expand depth) {
  // A runaway template is refused once, not once for each of its variants.
  std::vector<std::atomic<bool>> runaway(project.templates.size());
  std::atomic<size_t> total_bytes = 0;
  parallel_for(jobs.size(), request.jobs, [&](size_t i) {
    Job& job = jobs[i];
    auto& stopped = runaway[static_cast<size_t>(job.owner - project.templates.data())];
    if (stopped || (depth == Expand::for_names && job.owner->language == Language::glsl)) return;
    try {
      expand_job(request, project, use, job);
    } catch (const Error& error) {
      job.text = nullptr;
      job.diagnostics = error.diagnostics();
      if (dynamic_cast<const lang::OutOfSteps*>(&error) != nullptr) stopped = true;
      return;
    }
    total_bytes +=
        job.text->output.text.size() + job.text->origins.size() * sizeof(Expansion::Origin);
    if (total_bytes > kMaxExpandedBytes) {
      fail(job.variant->defined_at, "the variants expand to more than the limit of {} MiB in all",
           kMaxExpandedBytes >> 20);
    }
  });
}

void report_unread(ParameterUse& use, const Project& project, Plan& plan) {
  // A template's own fault says more about a misspelt name.
  if (std::ranges::any_of(plan.jobs, [](const Job& job) { return !job.text; })) return;
  Diagnostics messages;
  use.check_definitions(project, messages);
  for (const Template* owner = nullptr; const Job& job : plan.jobs) {
    if (std::exchange(owner, job.owner) != job.owner) use.check_op(*job.owner, messages);
  }
  if (has_error(messages)) {
    throw Error(std::move(messages));
  }
  std::ranges::move(messages, std::back_inserter(plan.notices));
}

}  // namespace

Plan make_plan(Project discovered, const Request& request, Workspace& workspace, Cache& cache,
               Expand depth) {
  const Selection selection(request, workspace);
  Plan plan{std::move(discovered)};
  const Project& project = plan.project;
  plan.notices = project.notices;
  std::vector<std::string_view> names;  // of every kernel that a pattern may mean
  DistinctNames ops("ops");
  DistinctNames variants("variants");
  for (const Template& owner : project.templates) {
    ops.add(owner.op.name, owner.op.defined_at);
    for (const Variant& variant : owner.op.variants) {
      variants.add(variant.name, variant.defined_at);
      const bool glsl = owner.language == Language::glsl;
      if (glsl ? selection.wants(variant.name) : selection.may_want(variant.name)) {
        plan.jobs.push_back({.owner = &owner,
                             .variant = &variant,
                             .options = request.compile,
                             .kernels = {{variant.name}}});
      } else {
        names.push_back(variant.name);
      }
    }
  }
  leave_out_unsupported(cache, plan, names);
  ParameterUse use(request.definitions, *project.loader);
  expand_jobs(request, project, project.passes_macros ? &use : nullptr, plan.jobs, depth);

  DistinctNames kernels("kernels");
  bool names_are_known = true;
  for (const Job& job : plan.jobs) {
    names_are_known &= job.text || job.owner->language == Language::glsl;
    for (const PlannedKernel& kernel : job.kernels) {
      kernels.add(kernel.name, job.variant->defined_at);
      names.push_back(kernel.name);
    }
  }
  if (names_are_known) {
    selection.check_all_used(names);
    Selection({.only = request.keep_level}, workspace).check_all_used(names);
  }
  if (names.empty() && std::ranges::any_of(request.inputs, is_record)) {
    fail(Location{},
         "the record holds no call; the recorded command must make every shader again, with "
         "shadergen-glslc as its glslc");
  }
  if (names.empty()) fail(Location{}, "the inputs hold no kernel");
  for (Job& job : plan.jobs) {
    std::erase_if(job.kernels, [&](const auto& kernel) { return !selection.wants(kernel.name); });
  }
  std::erase_if(plan.jobs,
                [](const Job& job) { return job.kernels.empty() && job.diagnostics.empty(); });
  if (depth == Expand::all && project.passes_macros) report_unread(use, project, plan);
  return plan;
}

void keep_compute_kernels(Plan& plan) {
  std::vector<PlannedKernel> others;
  for (Job& job : plan.jobs) {
    std::erase_if(job.kernels, [&](const PlannedKernel& kernel) {
      if (kernel.stage != Stage::compute) others.push_back(kernel);
      return kernel.stage != Stage::compute;
    });
  }
  if (others.empty()) return;
  std::erase_if(plan.jobs,
                [](const Job& job) { return job.kernels.empty() && job.diagnostics.empty(); });
  if (std::ranges::all_of(plan.jobs, [](const Job& job) { return job.kernels.empty(); })) {
    fail(Location{}, "{} is a shader of the {} stage, and only compute kernels can be dispatched",
         others[0].name, name_of(others[0].stage));
  }
  plan.notices.push_back(
      {.severity = Severity::note,
       .text = fmt::format(
           "passed over {}{}, as only compute kernels can be dispatched", others[0].name,
           others.size() > 1 ? fmt::format(" and {} more", others.size() - 1) : "")});
}

Plan make_plan(const Request& request, Workspace& workspace, Cache& cache, Expand depth) {
  return make_plan(discover(request, workspace), request, workspace, cache, depth);
}

}  // namespace shadergen::tool
