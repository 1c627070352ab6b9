#pragma once

#include <string_view>
#include <vector>

// The little that the driver reads in shader text. The compilers decide everything else.
namespace shadergen::tool {

struct IncludeLine {
  size_t start = 0;
  size_t end = 0;  // just past the name's closing mark
  std::string_view name;
};

// Every `#include` outside comments, whether or not a conditional hides it.
std::vector<IncludeLine> include_lines(std::string_view text);

// Whether `#version` stands anywhere outside its comments.
bool has_version(std::string_view text);

// The start of the line after `#version`, or 0 if the text does not open with one.
size_t after_version(std::string_view text);

}  // namespace shadergen::tool
