#pragma once

#include <optional>

#include "project/template.hpp"
#include "project/workspace.hpp"
#include "template/dialects/expander.hpp"

namespace shadergen::tool {

// Finds the files that an op's shader includes, tells their dialects and expands them. Works on any
// number of threads. What it returns points into it and into the workspace.
class TemplateLoader {
 public:
  // `dialect` is that of every file whose spec names none.
  TemplateLoader(Workspace& workspace, const Dialect* dialect)
      : workspace_(workspace), dialect_(dialect) {}

  // The file that `from` includes as `name`, or null. Without a `from`, only the search path
  // counts.
  const Source* find_include(const Template& owner, const Source* from, std::string_view name);

  // The dialect that the spec, --dialect or the file's ending names, in that order.
  const Dialect* named_dialect(const Template& owner, const Source& file) const;
  // Of the op's shader or one of its headers. Throws Error if that is unclear.
  const Dialect* dialect_of(const Template& owner, const Source& file,
                            const lang::Bindings& params);

  ExpansionPtr expand(const Template& owner, const Source& file, const Dialect* dialect,
                      const lang::Bindings& params);

  Expander& expander() { return expander_; }

 private:
  Workspace& workspace_;
  const Dialect* dialect_ = nullptr;
  Expander expander_;
};

}  // namespace shadergen::tool
