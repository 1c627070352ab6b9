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

LibraryKernel library_kernel(const Job& job, size_t index, const Translation& translation) {
  const PlannedKernel& planned = job.kernels[index];
  LibraryKernel kernel{
      .name = planned.name,
      .defined_at = job.variant->defined_at,
      .module = translation.modules[index],
      .subgroup_size = planned.subgroup_size != 0 ? planned.subgroup_size : job.subgroup_size,
      .language = job.owner->language,
      .units = translation.units};
  for (const AxisChoice& choice : job.variant->choices) kernel.choices.push_back(choice_of(choice));
  if (!planned.entry.empty()) kernel.choices.push_back({"entry", planned.entry, planned.entry});
  return kernel;
}

}  // namespace

Compilation compile(Plan plan, const Request& request, Store& cache,
                    const LibraryOptions& options) {
  const std::vector<Translation> translations =
      translate(plan, cache, request, options.likely_cached);
  Compilation result{std::move(plan), {options.name, options.cpp_namespace}};
  result.messages = gather_messages(result.plan, translations);
  const Template* owner = nullptr;
  for (size_t i = 0; i < translations.size(); ++i) {
    const Job& job = result.plan.jobs[i];
    const Translation& translation = translations[i];
    for (size_t k = 0; k < translation.modules.size(); ++k) {
      if (std::exchange(owner, job.owner) != job.owner) {
        result.library.ops.push_back({owner->op.name, owner->op.defined_at});
      }
      result.library.ops.back().kernels.push_back(library_kernel(job, k, translation));
      result.kernels.push_back({&job, nullptr, translation.work,
                                translation.seconds / static_cast<float>(job.kernels.size())});
    }
  }
  for (auto built = result.kernels.begin(); const LibraryOp& op : result.library.ops) {
    for (const LibraryKernel& kernel : op.kernels) (built++)->kernel = &kernel;
  }
  return result;
}

Compilation plan_and_compile(const Request& request, Workspace& workspace) {
  Store cache = open_cache(request);
  Compilation result =
      compile(make_plan(request, workspace, cache), request, cache, {"the library"});
  if (auto warning = cache.finish()) result.messages.push_back(*std::move(warning));
  return result;
}

}  // namespace shadergen::tool
