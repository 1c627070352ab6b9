#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "template/dialects/dialect.hpp"
#include "template/dialects/expansion.hpp"
#include "template/dialects/outline.hpp"

namespace shadergen::tool {

using ExpansionPtr = std::shared_ptr<const Expansion>;

// Gives an expansion of `source` its path and its hash.
ExpansionPtr finished(Expansion expansion, const Source& source);

// The file that `from` includes as `name`, or null.
using FindSource = std::function<const Source*(std::string_view name, const Source& from)>;

struct ExpandOptions {
  const Dialect* dialect = &dialect::kPlain;
  Language language = Language::glsl;
  const lang::Bindings& params;
  const FindSource& find;
  lang::Budget budget{};  // for this expansion alone
};

// Expands templates on any number of threads, parsing each once. The sources must outlive it and
// its expansions.
class Expander {
 public:
  Expander();
  ~Expander();

  // The dialect that its markup shows. Throws Error if that is unclear.
  const Dialect* dialect_of(const Source& source, Language language, const lang::Bindings& params);

  const Outline& outline(const Source& source, const Dialect* dialect);

  // Whether it is free of syntax errors in a dialect that has a parser.
  bool parses(const Source& source, const Dialect* dialect);

  // Throws Error; lang::OutOfSteps for a runaway template.
  ExpansionPtr expand(const Source& source, const ExpandOptions& options);

 private:
  struct Caches;
  std::unique_ptr<Caches> caches_;
};

}  // namespace shadergen::tool
