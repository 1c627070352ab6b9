#pragma once

#include <string_view>

#include "template/lang/value.hpp"

namespace shadergen::tool::spec {

// The value of a scalar without quotes, by YAML 1.1's rules.
lang::Value plain_scalar(std::string_view text);

}  // namespace shadergen::tool::spec
