#include "execute/launch/catalogue.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "execute/launch/names.hpp"
#include "project/selection.hpp"

namespace shadergen::tool {
namespace {

// A kernel's name is its variant's, or that with an entry point after it.
bool may_have(const Op& op, const std::string& name) {
  return op.name == name || std::ranges::any_of(op.variants, [&](const Variant& variant) {
           return name == variant.name || name.starts_with(variant.name + '_');
         });
}

void check_patterns(const Selection& selection, const Plan& plan,
                    const std::vector<MissingVariant>& missing) {
  std::vector<std::string_view> names;
  for (const Job& job : plan.jobs) {
    for (const PlannedKernel& kernel : job.kernels) names.push_back(kernel.name);
  }
  for (const MissingVariant& variant : missing) names.push_back(variant.name);
  selection.check_all_used(names);
}

}  // namespace

std::vector<MissingVariant> left_out_of(const Plan& plan) {
  std::set<const Variant*> planned;
  for (const Job& job : plan.jobs) planned.insert(job.variant);
  std::vector<MissingVariant> missing;
  for (const Template& owner : plan.project.templates) {
    for (const Variant& variant : owner.op.variants) {
      if (planned.contains(&variant) || variant.required_extensions.empty()) continue;
      missing.push_back(
          {&owner, variant.name, fmt::to_string(fmt::join(variant.required_extensions, " and "))});
    }
  }
  return missing;
}

Compilation compile_to_run(Plan plan, const Request& request, Cache& cache, bool sanitized) {
  keep_compute_kernels(plan);
  for (Job& job : plan.jobs) {
    if (!sanitized) break;
    job.options.debug = true;
    job.options.optimization = Optimization::none;
  }
  return compile_and_finish(std::move(plan), request, cache);
}

Catalogue::Catalogue(const Request& request, Workspace& workspace,
                     const std::function<bool(const Op&)>& wanted, bool sanitized) {
  Request whole = request;
  whole.only.clear();
  whole.only_files.clear();
  Cache cache = open_cache(request);
  Plan plan = make_plan(whole, workspace, cache);
  const Selection selection(request, workspace);
  missing_ = left_out_of(plan);
  check_patterns(selection, plan, missing_);
  std::erase_if(missing_, [&](const MissingVariant& variant) {
    return !selection.wants(variant.name) || !wanted(variant.owner->op);
  });

  const auto is_selected = [&](const Job& job) {
    return std::ranges::any_of(job.kernels,
                               [&](const PlannedKernel& one) { return selection.wants(one.name); });
  };
  std::set<const Template*> companions;
  for (const Template* last = nullptr; const Job& job : plan.jobs) {
    if (!is_selected(job) || std::exchange(last, job.owner) == job.owner) continue;
    wanted(job.owner->op) ? add_companions(*job.owner, plan.project, companions)
                          : unwanted_.push_back(job.owner);
  }
  const auto is_wanted = [&](const Job& job) { return is_selected(job) && wanted(job.owner->op); };
  std::erase_if(plan.jobs,
                [&](const Job& job) { return !is_wanted(job) && !companions.contains(job.owner); });

  compilation_ = compile_to_run(std::move(plan), request, cache, sanitized);
  std::set<const Job*> compiled;
  for (const BuiltKernel& built : compilation_.kernels) {
    compiled.insert(built.job);
    if (selection.wants(built.kernel->name) && wanted(built.job->owner->op))
      selected_.push_back(&built);
  }
  for (const Job& job : compilation_.plan.jobs) {
    if (is_wanted(job) && !compiled.contains(&job))
      missing_.push_back({job.owner, job.variant->name});
  }
}

void Catalogue::add_companions(const Template& owner, const Project& project,
                               std::set<const Template*>& companions) {
  for (const TestSpec& section : sections(owner)) {
    for (const auto* companion : {&section.launch.prepare, &section.reference_kernel}) {
      if (!*companion) continue;
      std::vector<std::string_view> ops;
      bool found = false;
      for (const Template& other : project.templates) {
        ops.push_back(other.op.name);
        if (!may_have(other.op, (*companion)->name)) continue;
        found = true;
        if (companions.insert(&other).second) add_companions(other, project, companions);
      }
      if (found) continue;
      fail((*companion)->where, "the inputs have no op or kernel '{}'{}", (*companion)->name,
           did_you_mean((*companion)->name, ops));
    }
  }
}

const std::vector<TestSpec>& Catalogue::sections(const Template& owner) {
  return sections_.get(&owner, [&] { return read_test_specs(owner.op); });
}

SharedKernel Catalogue::load(const BuiltKernel& kernel, uint32_t subgroup_size) {
  return loaded_.get(fmt::format("{} {}", kernel.kernel->name, subgroup_size),
                     [&] { return load_kernel(*kernel.kernel, subgroup_size); });
}

const BuiltKernel& Catalogue::companion(const CompanionSpec& spec, const lang::Scope& scope) const {
  std::vector<const BuiltKernel*> candidates;
  for (const BuiltKernel& built : compilation_.kernels) {
    if (built.kernel->name == spec.name) return built;
    if (built.job->owner->op.name == spec.name) candidates.push_back(&built);
  }
  if (candidates.empty()) fail(spec.where, "no kernel '{}' was compiled", spec.name);
  // Only the parameters that tell its kernels apart count.
  lang::Bindings deciding;
  for (const auto& parameter : candidates[0]->job->variant->params) {
    const lang::Value* given = scope.find(parameter.first);
    const auto shares_it = [&](const BuiltKernel* one) {
      return agrees(*one->job->variant, {parameter});
    };
    if (given != nullptr && !is_variants_name(parameter.first) &&
        !std::ranges::all_of(candidates, shares_it)) {
      deciding.emplace_back(parameter.first, *given);
    }
  }
  std::erase_if(candidates,
                [&](const BuiltKernel* one) { return !agrees(*one->job->variant, deciding); });
  if (candidates.size() == 1) return *candidates[0];
  if (candidates.empty())
    fail(spec.where, "no kernel of '{}' has the same parameters as this variant", spec.name);
  fail(spec.where, "this could be {} or {}; name one, or choose it by its parameters with 'set'",
       candidates[0]->kernel->name, candidates[1]->kernel->name);
}

}  // namespace shadergen::tool
