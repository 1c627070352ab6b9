#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "project/context.hpp"

namespace shadergen::tool {

inline constexpr size_t kMaxExpandedBytes = size_t{512} << 20;

// A variant of an op whose source is a header. It is included by the variant's name.
struct HeaderVariant {
  Source source;  // a copy of the template, so that its address stands for this variant
  Variant variant;
  std::optional<Dialect> dialect;
};

using HeaderVariants = std::map<std::string, HeaderVariant, std::less<>>;  // by file name

// An op with its shader.
struct Template {
  Op op;
  const Source* source = nullptr;
  Language language = Language::glsl;
  // Where an include is looked for, after the folder of the file that asks for it.
  std::vector<fs::path> search_path;
  std::shared_ptr<const HeaderVariants> header_variants;  // the project's
  bool found_by_search = false;  // neither a spec nor the command line names it
};

struct Project {
  std::vector<Template> templates;
  std::vector<fs::path> headers;  // that the input folders hold, and no spec names
  std::shared_ptr<const HeaderVariants> header_variants;
  Diagnostics notices;
  // Off for ExecuTorch's generator, in which only markup reads a parameter.
  bool passes_macros = true;
};

}  // namespace shadergen::tool
