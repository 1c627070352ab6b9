#include "project/prelude.hpp"

#include <algorithm>

#include "project/directives.hpp"
#include "project/headers.hpp"

namespace shadergen::tool {

ExpansionPtr with_preludes(const Project& project, const Job& job) {
  std::vector<ExpansionPtr> parts;
  for (const Source* prelude : job.owner->preludes) {
    Expansion text = *expand_header(project, job, *prelude, {.name = prelude->path});
    if (!text.output.text.ends_with('\n')) text.append("\n", {prelude, 0}, false, 0);
    parts.push_back(std::make_shared<const Expansion>(std::move(text)));
  }
  parts.push_back(job.text);
  const auto version_end = [&](const ExpansionPtr& part) {
    return job.owner->language == Language::glsl ? after_version(part->output.text) : 0;
  };
  const auto versioned =
      version_end(job.text) != 0 ? parts.end() - 1 : std::ranges::find_if(parts, version_end);
  Expansion whole;
  if (versioned != parts.end())
    whole.append(whole.excerpts_of(**versioned, 0), 0, version_end(*versioned));
  for (const ExpansionPtr& part : parts) {
    whole.append(whole.excerpts_of(*part, 0), version_end(part), part->output.text.size());
  }
  return finished(std::move(whole), *job.owner->source);
}

}  // namespace shadergen::tool
