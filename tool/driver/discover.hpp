#pragma once

#include <vector>

#include "driver/context.hpp"

namespace shadergen::tool {

// An op with its shader.
struct Template {
  Op op;
  const Source* source = nullptr;
  Language language = Language::glsl;
  // Where an include is looked for, after the folder of the file that asks for it.
  std::vector<fs::path> search_path;
  bool found_by_search = false;  // neither a spec nor the command line names it
};

struct Project {
  std::vector<Template> templates;
  std::vector<fs::path> headers;  // that the input folders hold
};

// Throws Error for faults in the specs, all of them at once.
Project discover(Context& context);

// The file that `from` includes as `name`, or null. Without a `from`, only the search path counts.
const Source* find_include(Workspace& workspace, const Template& owner, const Source* from,
                           std::string_view name);

}  // namespace shadergen::tool
