#include "compile/compilation.hpp"

#include "compile/messages.hpp"
#include "template/lang/lang.hpp"

namespace shadergen::tool {
namespace {

Choice choice_of(const AxisChoice& from) {
  Choice choice{.axis = from.axis, .suffix = from.suffix};
  if (from.value.is(lang::Value::Kind::boolean)) {
    choice.value = from.value.truthy();
  } else if (from.value.is(lang::Value::Kind::integer)) {
    choice.value = from.value.integer();
  } else {
    choice.value = to_text(from.value);
  }
  return choice;
}

LibraryKernel library_kernel(const Job& job, size_t index, const JobResult& result) {
  const PlannedKernel& planned = job.kernels[index];
  LibraryKernel kernel{
      .name = planned.name,
      .defined_at = job.variant->defined_at,
      .module = result.modules[index],
      .subgroup_size = planned.subgroup_size != 0 ? planned.subgroup_size : job.subgroup_size,
      .language = job.owner->language,
      .units = result.units};
  for (const AxisChoice& choice : job.variant->choices) kernel.choices.push_back(choice_of(choice));
  if (!planned.entry.empty()) kernel.choices.push_back({"entry", planned.entry, planned.entry});
  return kernel;
}

}  // namespace

Compilation compile(Plan plan, const Request& request, Cache& cache,
                    const LibraryOptions& options) {
  const std::vector<JobResult> results = compile_jobs(plan, cache, request, options.likely_cached);
  Compilation all{std::move(plan), {options.name, options.cpp_namespace}};
  all.messages = gather_messages(all.plan, results);
  const Template* owner = nullptr;
  for (size_t i = 0; i < results.size(); ++i) {
    const Job& job = all.plan.jobs[i];
    const JobResult& result = results[i];
    for (size_t k = 0; k < result.modules.size(); ++k) {
      if (std::exchange(owner, job.owner) != job.owner) {
        all.library.ops.push_back({owner->op.name, owner->op.defined_at});
      }
      all.library.ops.back().kernels.push_back(library_kernel(job, k, result));
      all.kernels.push_back({&job, nullptr, result.cache_use,
                             result.seconds / static_cast<float>(job.kernels.size())});
    }
  }
  for (auto built = all.kernels.begin(); const LibraryOp& op : all.library.ops) {
    for (const LibraryKernel& kernel : op.kernels) (built++)->kernel = &kernel;
  }
  return all;
}

Compilation plan_and_compile(const Request& request, Workspace& workspace) {
  Cache cache = open_cache(request);
  Compilation all = compile(make_plan(request, workspace, cache), request, cache, {"the library"});
  if (auto warning = cache.finish()) all.messages.push_back(*std::move(warning));
  return all;
}

}  // namespace shadergen::tool
