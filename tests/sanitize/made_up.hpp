#pragma once

#include <shadergen/runtime.hpp>
#include <string>

#include "spirv/source_facts.hpp"
#include "spirv/words.hpp"

// Runs a kernel that comes with no test on the interpreter and on a device, with a made-up launch.
namespace shadergen::tool::sanitize {

enum class Verdict { equal, different, no_clean_launch, not_on_this_device, refused };

struct Comparison {
  Verdict verdict = Verdict::equal;
  std::string detail;
};

// It tries small sizes until a run has no finding and writes at least four distinct values.
// With `any_integers`, it makes one try, with one workgroup and integers of all sizes.
Comparison compare_with_device(Device& device, const Words& module, const SourceFacts& source = {},
                               bool any_integers = false);

}  // namespace shadergen::tool::sanitize
