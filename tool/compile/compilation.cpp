#include "compile/compilation.hpp"

#include "compile/messages.hpp"
#include "emit/source/sources.hpp"
#include "template/lang/budget.hpp"
#include "template/lang/format.hpp"

namespace shadergen::tool {
namespace {

Choice choice_of(const AxisChoice& from) {
  Choice choice{.axis = from.axis, .suffix = from.suffix};
  if (from.value.is(lang::Value::Kind::boolean)) {
    choice.value = from.value.truthy();
  } else if (from.value.is(lang::Value::Kind::integer)) {
    choice.value = from.value.integer();
  } else {
    lang::reset_steps();
    choice.value = str(from.value);
  }
  return choice;
}

}  // namespace

Compilation compile_project(Context& context, Project project, const Headers& headers,
                            const std::unordered_set<Hash>& likely_cached) {
  Compilation all{.project = std::move(project)};
  all.plan = make_plan(context, all.project);
  all.translations = translate(context, all.plan.jobs, headers, likely_cached);
  all.messages = gather_messages(all.plan, all.translations);
  for (size_t i = 0; i < all.translations.size(); ++i) {
    const Job& job = all.plan.jobs[i];
    const Translation& translation = all.translations[i];
    for (size_t k = 0; k < translation.modules.size(); ++k) {
      all.kernels.push_back({&job, &job.kernels[k], &translation, translation.modules[k]});
    }
  }
  return all;
}

Compilation compile_request(Context& context) {
  Compilation all = compile_project(context, discover(context), usual_headers(context));
  if (auto warning = context.store.finish()) all.messages.push_back(*std::move(warning));
  return all;
}

Library library_of(const Compilation& compilation, bool with_source) {
  Library library;
  const Template* owner = nullptr;
  for (const BuiltKernel& kernel : compilation.kernels) {
    const Job& job = *kernel.job;
    if (std::exchange(owner, job.owner) != job.owner) {
      library.ops.push_back({owner->op.name, owner->op.defined_at});
    }
    LibraryKernel made{.name = kernel.planned->name,
                       .defined_at = job.variant->defined_at,
                       .module = kernel.module,
                       .subgroup_size = job.subgroup_size};
    if (kernel.planned->subgroup_size != 0) made.subgroup_size = kernel.planned->subgroup_size;
    for (const AxisChoice& choice : job.variant->choices) made.choices.push_back(choice_of(choice));
    if (const std::string& entry = kernel.planned->entry; !entry.empty()) {
      made.choices.push_back({"entry", entry, entry});
    }
    if (with_source) made.embedded_source = flattened(kernel.translation->units);
    library.ops.back().kernels.push_back(std::move(made));
  }
  return library;
}

}  // namespace shadergen::tool
