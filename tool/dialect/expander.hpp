#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "dialect/dialect.hpp"
#include "dialect/expansion.hpp"

namespace shadergen::tool {

using ExpansionPtr = std::shared_ptr<const Expansion>;

// The file that `from` includes as `name`, or null.
using FindSource = std::function<const Source*(std::string_view name, const Source& from)>;

struct Reading {
  Dialect dialect = Dialect::plain;
  Language language = Language::glsl;
  const lang::Bindings& params;
  const FindSource& find;
};

// Expands templates on any number of threads, parsing each once. The sources must outlive it and
// its expansions.
class Expander {
 public:
  Expander();
  ~Expander();

  // What the text looks like. Throws Error if that is unclear.
  Dialect dialect_of(const Source& source, Language language, const lang::Bindings& params);

  // Throws Error; lang::OutOfSteps for a runaway template.
  ExpansionPtr expand(const Source& source, const Reading& reading);

 private:
  struct Caches;
  std::unique_ptr<Caches> caches_;
};

}  // namespace shadergen::tool
