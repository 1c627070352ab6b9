#include "glslc/record.hpp"

namespace shadergen::tool::glslc {
namespace {

constexpr std::string_view kEscaped = "\t\n\r\\";
constexpr std::string_view kEscapes = "tnr\\";

}  // namespace

std::string record_line(std::span<const std::string> fields) {
  std::string line;
  for (const std::string& field : fields) {
    for (const char c : field) {
      const size_t escape = kEscaped.find(c);
      if (escape != std::string_view::npos) line += '\\';
      line += escape != std::string_view::npos ? kEscapes[escape] : c;
    }
    line += &field == &fields.back() ? '\n' : '\t';
  }
  return line;
}

std::vector<std::string> fields_of(std::string_view line) {
  std::vector<std::string> fields(1);
  for (size_t at = 0; at < line.size(); ++at) {
    const bool may_escape = line[at] == '\\' && at + 1 < line.size();
    const size_t escape = may_escape ? kEscapes.find(line[at + 1]) : std::string_view::npos;
    if (escape != std::string_view::npos) {
      fields.back() += kEscaped[escape];
      ++at;
    } else if (line[at] == '\t') {
      fields.emplace_back();
    } else {
      fields.back() += line[at];
    }
  }
  return fields;
}

}  // namespace shadergen::tool::glslc
