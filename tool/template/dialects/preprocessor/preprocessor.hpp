#pragma once

#include <map>
#include <string>

#include "template/dialects/expander.hpp"

// A C preprocessor for WGSL, which has none of its own. It runs on what a dialect has expanded.
namespace shadergen::tool {

struct ExpandedHeader {
  const Source* source = nullptr;
  ExpansionPtr text;
};

// The file that `from` includes as `name`, with a null source if there is none. `quoted` is false
// for angle brackets.
using LoadHeader =
    std::function<ExpandedHeader(const std::string& name, bool quoted, const Source& from)>;

using MacroValues = std::map<std::string, std::string>;

// Gives `shader.text` itself if it has no directive and there is no macro. Throws Error;
// lang::OutOfSteps for runaway macros or includes.
ExpansionPtr preprocess_wgsl(const ExpandedHeader& shader, const MacroValues& macros,
                             const LoadHeader& load, lang::Budget budget = {});

}  // namespace shadergen::tool
