#include "emit/kernel_faults.hpp"

#include <algorithm>

namespace shadergen::tool {

void KernelFaults::add(const LibraryKernel& kernel, const std::string& problem) {
  auto group =
      std::ranges::find_if(groups_, [&](const auto& known) { return known.first == problem; });
  if (group == groups_.end()) group = groups_.insert(group, {problem, {}});
  group->second.push_back(&kernel);
}

void KernelFaults::report(Diagnostics& to) const {
  for (const auto& [problem, kernels] : groups_) {
    Diagnostic fault{.where = kernels[0]->defined_at,
                     .text = fmt::format("{} {}", kernels[0]->name, problem)};
    if (kernels.size() > 1) {
      std::string text = fmt::format("in {} variants:", kernels.size());
      for (const LibraryKernel* kernel : kernels) (text += ' ') += kernel->name;
      fault.notes.push_back({.text = std::move(text)});
    }
    to.push_back(std::move(fault));
  }
}

}  // namespace shadergen::tool
