#pragma once

#include <string>
#include <vector>

#include "reflect/usage.hpp"

namespace shadergen::tool::reflection {

// The device features that a module's capabilities, extensions and instructions call for.
std::vector<std::string> needed_features(const Module& module, const Usage& usage);

// Every name in the tables that `needed_features` reads.
std::vector<std::string_view> tabled_features();

}  // namespace shadergen::tool::reflection
