#pragma once

#include <string>
#include <string_view>

#include "template/lang/value.hpp"

// Values to text, as Python does it.
namespace shadergen::tool::lang {

using Formatter = std::string (*)(const Value&);

std::string str(const Value& value);
std::string repr(const Value& value);
std::string join(const Items& items, std::string_view separator, Formatter show);

// format(value, spec)
std::string format_value(const Value& value, std::string_view spec);
// pattern % arguments
std::string percent_format(std::string_view pattern, const Value& arguments);
// pattern.format(*arguments)
std::string brace_format(std::string_view pattern, const Arguments& arguments);

}  // namespace shadergen::tool::lang
