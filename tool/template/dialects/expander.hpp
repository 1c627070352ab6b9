#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "template/dialects/dialect.hpp"
#include "template/dialects/expansion.hpp"

namespace shadergen::tool {

using ExpansionPtr = std::shared_ptr<const Expansion>;

// The file that `from` includes as `name`, or null.
using FindSource = std::function<const Source*(std::string_view name, const Source& from)>;

struct Reading {
  Dialect dialect = Dialect::plain;
  Language language = Language::glsl;
  const lang::Bindings& params;
  const FindSource& find;
  lang::Budget budget{};  // for this expansion alone
};

// What a template can read, whatever its parameters' values are.
struct Outline {
  std::set<std::string, std::less<>> names;
  std::vector<std::string> files;  // that its tags include or import
  bool complete = true;            // it parses, and computes no file's name
};

// Expands templates on any number of threads, parsing each once. The sources must outlive it and
// its expansions.
class Expander {
 public:
  Expander();
  ~Expander();

  // What the text looks like. Throws Error if that is unclear.
  Dialect dialect_of(const Source& source, Language language, const lang::Bindings& params);

  const Outline& outline(const Source& source, Dialect dialect);

  // Throws Error; lang::OutOfSteps for a runaway template.
  ExpansionPtr expand(const Source& source, const Reading& reading);

 private:
  struct Caches;
  std::unique_ptr<Caches> caches_;
};

}  // namespace shadergen::tool
