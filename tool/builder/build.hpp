#pragma once

#include <functional>

#include "publish/output_folder.hpp"

namespace shadergen::tool {

struct BuildOptions {
  Destination destination;
  std::string cpp_namespace;  // empty for the destination's name
  EmitOptions emit;
  fs::path profile;          // a Vulkan Profiles file that every kernel must fit; may be empty
  std::string profile_name;  // needed if that file has several
};

// `shadergen build`. Throws Error for faults in specs and in writing; those of templates and
// shaders are in the messages.
BuildResult build(const Request& request, const BuildOptions& options);

// Builds again while inputs change during the build, since a build system takes an output that is
// newer than its inputs for up to date.
BuildResult until_settled(const std::function<BuildResult()>& build);

}  // namespace shadergen::tool
