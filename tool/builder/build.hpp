#pragma once

#include <set>

#include "emit/emit.hpp"
#include "publish/produce.hpp"

namespace shadergen::tool {

inline constexpr std::array<std::string_view, 7> kOutputKinds{"cpp",  "hpp", "spv", "source",
                                                              "json", "msl", "hlsl"};

struct BuildOptions {
  Destination destination;
  std::set<std::string> emit{"cpp"};  // of kOutputKinds
  std::string cpp_namespace;          // empty for the destination's name
  CppOptions cpp;
  fs::path profile;          // a Vulkan Profiles file that every kernel must fit; may be empty
  std::string profile_name;  // needed if that file has several
  bool embed_source = false;
  bool keep_going = false;
};

// `shadergen build`.
BuildResult build(Context& context, const BuildOptions& options);

}  // namespace shadergen::tool
