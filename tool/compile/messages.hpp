#pragma once

#include "compile/translate.hpp"

namespace shadergen::tool {

// The plan's and the translations' messages, each once, with the variants that it is about.
// `translations` may be empty.
Diagnostics gather_messages(const Plan& plan, const std::vector<Translation>& translations);

}  // namespace shadergen::tool
