#include "compile/compilation.hpp"

#include <algorithm>

#include "compile/messages.hpp"
#include "project/calls/calls.hpp"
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
  if (const glslc::Call* call = call_of(job)) kernel.output_of_call = call->output;
  for (const AxisChoice& choice : job.variant->choices) kernel.choices.push_back(choice_of(choice));
  if (planned.entry_is_choice) kernel.choices.push_back({"entry", planned.entry, planned.entry});
  return kernel;
}

}  // namespace

Compilation compile(Plan plan, const Request& request, Cache& cache,
                    const LibraryOptions& options) {
  const std::vector<JobResult> results = compile_jobs(plan, cache, request, options.likely_cached);
  Compilation all{std::move(plan), {options.name, options.cpp_namespace}};
  all.messages = gather_messages(all.plan, results);
  std::vector<LibraryOp>& ops = all.library.ops;
  std::vector<std::vector<BuiltKernel>> built;  // for each op
  const Template* owner = nullptr;
  ptrdiff_t owners_first_op = 0;
  for (size_t i = 0; i < results.size(); ++i) {
    const Job& job = all.plan.jobs[i];
    const JobResult& result = results[i];
    for (size_t k = 0; k < result.modules.size(); ++k) {
      if (std::exchange(owner, job.owner) != job.owner) owners_first_op = std::ssize(ops);
      const std::string& own_op = job.kernels[k].own_op;
      const std::string& name = own_op.empty() ? owner->op.name : own_op;
      const auto op = static_cast<size_t>(
          std::ranges::find(ops.begin() + owners_first_op, ops.end(), name, &LibraryOp::name) -
          ops.begin());
      if (op == ops.size()) {
        ops.push_back({name, owner->op.defined_at});
        built.emplace_back();
      }
      ops[op].kernels.push_back(library_kernel(job, k, result));
      built[op].push_back({&job, nullptr, result.cache_use,
                           result.seconds / static_cast<float>(job.kernels.size())});
    }
  }
  for (size_t op = 0; op < ops.size(); ++op) {
    for (size_t k = 0; k < built[op].size(); ++k) {
      all.kernels.emplace_back(built[op][k]).kernel = &ops[op].kernels[k];
    }
  }
  return all;
}

Compilation compile_and_finish(Plan plan, const Request& request, Cache& cache) {
  Compilation all = compile(std::move(plan), request, cache, {"the library"});
  if (auto warning = cache.finish()) all.messages.push_back(*std::move(warning));
  return all;
}

Compilation plan_and_compile(const Request& request, Workspace& workspace) {
  Cache cache = open_cache(request);
  return compile_and_finish(make_plan(request, workspace, cache), request, cache);
}

}  // namespace shadergen::tool
