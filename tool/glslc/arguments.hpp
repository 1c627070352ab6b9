#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace shadergen::tool::glslc {

// What a command line of glslc asks for one source. Paths are as it gives them.
struct Call {
  std::string source;
  std::string output;
  std::string stage;  // from -fshader-stage; empty if there is none
  std::vector<std::string> include_dirs;
  std::map<std::string, std::string> macros;
  std::string level = "0";  // "0", "2" or "s"
  unsigned vulkan_minor = 0;
  std::optional<unsigned> spirv_minor;  // only if it is not that Vulkan version's own
  bool debug = false;
  bool warnings_are_errors = false;
  bool hides_warnings = false;
  std::string depfile;  // empty without -MD
  std::string depfile_target;
};

// One for each source. Throws std::invalid_argument for whatever shadergen cannot honour.
std::vector<Call> parse_arguments(std::span<const std::string> arguments);

}  // namespace shadergen::tool::glslc
