#pragma once

#include <functional>
#include <vector>

#include "frontend/glsl/glsl.hpp"
#include "project/includes.hpp"
#include "project/plan.hpp"

namespace shadergen::tool {

inline constexpr size_t kMaxIncludeDepth = 100;
inline constexpr size_t kMaxIncludedBytes = size_t{64} << 20;

// A text that went into a kernel: first the shader, then each header as it was included.
struct Unit {
  IncludeRequest request;
  const Source* source = nullptr;
  ExpansionPtr text;
};
using Units = std::vector<Unit>;

// How a job gets its headers.
struct Headers {
  std::function<const Source*(const Job&, const Source& from, const IncludeRequest&)> find;
  std::function<ExpansionPtr(const Job&, const Source&)> expand;
};

// By the search path, and with the job's own parameters.
Headers usual_headers(Context& context);

// Follows one job's includes.
class UnitList {
 public:
  UnitList(const Job& job, const Headers& headers);

  // Throws Error for a header that is missing, faulty or past a limit.
  const Unit& include(const IncludeRequest& request);
  // Back to the shader alone. The headers stay expanded.
  void restart();
  const Units& units() const { return units_; }

 private:
  const Job& job_;
  const Headers& headers_;
  Units units_;
  size_t bytes_ = 0;
  std::map<const Source*, ExpansionPtr> expanded_;
};

// Moves a message about a unit's line to the template that wrote it, and adds the include chain.
Diagnostic in_template(Diagnostic message, const Units& units);

// The template's place for the start of a unit's line.
Position template_position(const Unit& unit, uint32_t line);

}  // namespace shadergen::tool
