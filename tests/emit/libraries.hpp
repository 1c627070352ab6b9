#pragma once

#include <map>

#include "emit/cpp/tables.hpp"
#include "emit/emitter.hpp"
#include "reflect/module_of.hpp"

namespace shadergen::tool {

inline LibraryKernel kernel_of(std::string name, std::string_view text,
                               std::vector<Choice> choices = {}) {
  Location where{name + ".yaml", 1};
  return {std::move(name), std::move(where), std::move(choices),
          std::make_shared<CompiledModule>(module_of(text))};
}

inline Library library_of_ops(std::vector<LibraryOp> ops) {
  return {"kernels", "kernels", std::move(ops)};
}

inline std::map<std::string, std::string> files_of(const Library& library,
                                                   const CppOptions& options = {}) {
  std::map<std::string, std::string> files;
  for (OutputFile& file : emit_cpp({library, {.cpp = options}}).files)
    files[file.path] = std::move(file.bytes);
  return files;
}

inline std::string scale_text(std::string_view type, std::string_view body = "y[0] = x[0];") {
  return fmt::format(R"(
    struct Pair {{ float a; int b; }};
    layout(binding = 0) buffer X {{ {0} x[]; }};
    layout(binding = 1) buffer Y {{ {0} y[]; }};
    layout(binding = 2) buffer Z {{ Pair pairs[]; }};
    layout(binding = 3) buffer P {{ vec3 points[]; }};
    layout(constant_id = 0) const int TILE = 4;
    layout(push_constant) uniform Push {{ uint count; }};
    void main() {{ {1} }})",
                     type, body);
}

// Three of the four variants that its axes span.
inline Library scale_library(std::string_view body = "y[0] = x[0];") {
  LibraryOp op{"scale"};
  for (const auto& [type, width] : {std::pair("float", 1), {"float", 2}, {"int", 1}}) {
    op.kernels.push_back(kernel_of(fmt::format("scale_{}_{}", type, width), scale_text(type, body),
                                   {{"DTYPE", type, type}, {"WIDTH", int64_t{width}}}));
  }
  return library_of_ops({op});
}

}  // namespace shadergen::tool
