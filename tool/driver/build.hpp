#pragma once

#include <set>

#include "driver/produce.hpp"
#include "emit/emit.hpp"

namespace shadergen::tool {

inline constexpr std::array<std::string_view, 5> kOutputKinds{"cpp", "hpp", "spv", "source",
                                                              "json"};

struct BuildOptions {
  Destination destination;
  std::set<std::string> emit{"cpp"};  // of kOutputKinds
  std::string cpp_namespace;          // empty for the destination's name
  CppOptions cpp;
  bool embed_source = false;
  bool keep_going = false;
};

// `shadergen build`.
BuildResult build(Context& context, const BuildOptions& options);

}  // namespace shadergen::tool
