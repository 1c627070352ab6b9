#pragma once

#include <map>
#include <vector>

#include "compile/library.hpp"
#include "project/plan.hpp"

namespace shadergen::tool {

inline constexpr size_t kMaxIncludeDepth = 100;

// Follows one job's includes.
class IncludeTracker {
 public:
  IncludeTracker(const Job& job, const Project& project);

  // Throws Error for a header that is missing, faulty or past a limit.
  const SourceUnit& include(const IncludeRequest& request);
  // Back to the shader alone. The headers stay expanded.
  void restart();
  const SourceUnits& units() const { return units_; }

 private:
  const Job& job_;
  const Project& project_;
  SourceUnits units_;
  size_t bytes_ = 0;
  std::map<const Source*, ExpansionPtr> expanded_;
};

// Moves a message about a unit's line to the template that wrote it, and adds the include chain.
Diagnostic in_template(Diagnostic message, const SourceUnits& units);

// The template's place for the start of a unit's line.
Position template_position(const SourceUnit& unit, uint32_t line);

}  // namespace shadergen::tool
