#include "frontend/wgsl/cases.hpp"

#include <gmock/gmock.h>

#include "base/text.hpp"
#include "frontend/wgsl/validation.hpp"
#include "platform/files.hpp"

namespace shadergen::tool::wgsl {

std::vector<Case> read_cases(std::string_view name) {
  const Source file = read_source(fs::path(SHADERGEN_WGSL_CASES) / name);
  std::vector<Case> cases;
  size_t number = 0;
  for (const std::string_view line : split(file.text, "\n")) {
    ++number;
    if (line.empty() || line[0] == '#') continue;
    if (line.starts_with("  => ")) {
      cases.back().outcome = line.substr(5);
    } else if (line[0] == ' ') {
      cases.back().text += fmt::format("\n{}", line);
    } else {
      cases.push_back({fmt::format("{}:{}", name, number), std::string(line)});
    }
  }
  EXPECT_FALSE(cases.empty()) << name;
  return cases;
}

Source program(std::string_view text) {
  return {"test.wgsl", replace_all(text, "MAIN", "@compute @workgroup_size(1) fn main")};
}

CompileResult compile_valid(std::string_view text, const Options& options) {
  CompileResult compiled = compile(program(text), options);
  for (const EntryPoint& entry : compiled.entry_points) {
    EXPECT_EQ(validation_fault(entry.spirv), "") << text;
  }
  return compiled;
}

}  // namespace shadergen::tool::wgsl
