#include "frontend/wgsl/ast/program.hpp"

#include "frontend/wgsl/ast/limits.hpp"

namespace shadergen::tool::wgsl {
namespace {

Diagnostic locate(const Source& source, Severity severity, const Program::Message& message,
                  const std::vector<Program::Message>& notes) {
  Diagnostic diagnostic{severity, source.locate(message.offset), message.text};
  for (const auto& note : notes)
    diagnostic.notes.push_back({source.locate(note.offset), note.text});
  return diagnostic;
}

}  // namespace

const Attribute* Program::find(ArenaRange list, Attr kind) const {
  for (const Attribute& attribute : attributes_in(list)) {
    if (attribute.kind == kind) return &attribute;
  }
  return nullptr;
}

void Program::vfail(uint32_t offset, fmt::string_view format, fmt::format_args args) const {
  tool::vfail(source.locate(offset), format, args);
}

void Program::fail_with(const Message& error, const std::vector<Message>& notes) const {
  throw Error(locate(source, Severity::error, error, notes));
}

void Program::fail_declared_twice(DeclId first, DeclId second) const {
  fail_with({decls[second].offset, fmt::format("'{}' is declared twice", name(decls[second]))},
            {{decls[first].offset, "it is first declared here"}});
}

void Program::report(Severity severity, const Message& message, const std::vector<Message>& notes) {
  if (diagnostics.size() < limit::kWarnings) {
    diagnostics.push_back(locate(source, severity, message, notes));
  }
}

}  // namespace shadergen::tool::wgsl
