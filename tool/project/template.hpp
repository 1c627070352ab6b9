#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "glslc/arguments.hpp"
#include "platform/files.hpp"
#include "spec/spec.hpp"

namespace shadergen::tool {

// A variant of an op whose source is a header. It is included by the variant's name.
struct HeaderVariant {
  Source source;  // a copy of the template, so that its address stands for this variant
  Variant variant;
  const Dialect* dialect = nullptr;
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
  std::vector<const Source*> preludes;
  bool has_spec = false;
  bool found_by_search = false;    // neither a spec nor the command line names it
  std::vector<glslc::Call> calls;  // one for each variant, if the op comes from a record
};

// Null if `header` is an ordinary file.
inline const HeaderVariant* header_variant(const Template& owner, const Source& header) {
  for (const auto& [name, made] : *owner.header_variants) {
    if (&made.source == &header) return &made;
  }
  return nullptr;
}

}  // namespace shadergen::tool
