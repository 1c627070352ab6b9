#include "frontend/wgsl/ast/module.hpp"

#include "frontend/wgsl/ast/limits.hpp"

namespace shadergen::tool::wgsl {
namespace {

Diagnostic locate(const Source& source, Severity severity, const Module::Remark& remark,
                  const std::vector<Module::Remark>& notes) {
  Diagnostic diagnostic{severity, source.locate(remark.offset), remark.text};
  for (const auto& note : notes)
    diagnostic.notes.push_back({source.locate(note.offset), note.text});
  return diagnostic;
}

}  // namespace

const Attribute* Module::find(List list, Attr kind) const {
  for (const Attribute& attribute : attributes_in(list)) {
    if (attribute.kind == kind) return &attribute;
  }
  return nullptr;
}

void Module::vfail(uint32_t offset, fmt::string_view format, fmt::format_args args) const {
  tool::vfail(source.locate(offset), format, args);
}

void Module::fail_with(const Remark& error, const std::vector<Remark>& notes) const {
  throw Error(locate(source, Severity::error, error, notes));
}

void Module::fail_declared_twice(DeclId first, DeclId second) const {
  fail_with({decls[second].offset, fmt::format("'{}' is declared twice", name(decls[second]))},
            {{decls[first].offset, "it is first declared here"}});
}

void Module::report(Severity severity, const Remark& remark, const std::vector<Remark>& notes) {
  if (diagnostics.size() < limit::kWarnings) {
    diagnostics.push_back(locate(source, severity, remark, notes));
  }
}

}  // namespace shadergen::tool::wgsl
