#include "project/wgsl_jobs.hpp"

#include <algorithm>

#include "frontend/wgsl/wgsl.hpp"
#include "project/headers.hpp"

namespace shadergen::tool {

void preprocess_job(const Project& project, const MacroValues& macros, Job& job) {
  std::map<const Source*, ExpansionPtr> expanded;
  const LoadHeader load = [&](const std::string& name, bool quoted, const Source& from) {
    const IncludeRequest request{.name = name, .quoted = quoted};
    const Source* header = find_header(project, job, from, request);
    if (header == nullptr) return ExpandedHeader{};
    ExpansionPtr& text = expanded[header];
    if (!text) text = expand_header(project, job, *header, request);
    return ExpandedHeader{header, text};
  };
  job.text = preprocess_wgsl({job.owner->source, job.text}, macros, load);
}

void name_entry_points(Job& job) {
  std::vector<wgsl::EntryPointInfo> entries = wgsl::entry_points_of(job.text->output);
  std::erase_if(entries, [&](const wgsl::EntryPointInfo& entry) {
    return job.options.stage_is_forced && stage_of(entry.model) != job.options.stage;
  });
  // With the kernel that it has, the job is compiled, and so gets the compiler's error.
  if (entries.empty() && !job.owner->found_by_search) return;
  job.kernels.clear();
  if (entries.empty()) {
    job.diagnostics.push_back(
        {Severity::note, {job.owner->source->path}, "passed over: it has no entry point"});
  }
  // The compute kernels are named, and make up the op, as if there were no other stage.
  const auto computes =
      std::ranges::count(entries, spirv::ExecutionModel::GLCompute, &wgsl::EntryPointInfo::model);
  for (const auto& [entry, subgroup_size, model] : entries) {
    PlannedKernel kernel{job.variant->name, entry, subgroup_size};
    kernel.stage = stage_of(model);
    if (model == spirv::ExecutionModel::GLCompute) {
      kernel.entry_is_choice = computes > 1;
    } else if (entries.size() > 1) {
      kernel.own_op = job.owner->op.name + '_' + entry;
    }
    if (kernel.entry_is_choice || !kernel.own_op.empty()) {
      kernel.name += '_' + entry;
      check_name(kernel.name, job.variant->defined_at);
    }
    job.kernels.push_back(std::move(kernel));
  }
}

}  // namespace shadergen::tool
