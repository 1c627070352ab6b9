#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "project/loader.hpp"
#include "template/dialects/preprocessor/preprocessor.hpp"

namespace shadergen::tool {

inline constexpr size_t kMaxExpandedBytes = size_t{512} << 20;

// The ops that the inputs hold, before any variant is expanded.
struct Project {
  std::unique_ptr<TemplateLoader> loader;
  std::vector<Template> templates;
  std::vector<fs::path> headers;  // that the input folders hold, and no spec names
  std::shared_ptr<const HeaderVariants> header_variants;
  Diagnostics notices;
  // Off for ExecuTorch's generator, in which only markup reads a parameter.
  bool passes_macros = true;
  // That generator also expands each header once, and finds it by its bare name. If these are set,
  // they are the only headers.
  std::optional<std::map<std::string, ExpandedHeader>> fixed_headers;
};

}  // namespace shadergen::tool
