#include "project/headers.hpp"

namespace shadergen::tool {

const Source* find_header(const Project& project, const Job& job, const Source& from,
                          const IncludeRequest& request) {
  if (!project.fixed_headers) {
    return project.loader->find_include(*job.owner, request.quoted ? &from : nullptr, request.name);
  }
  const auto found = project.fixed_headers->find(request.name);
  return found != project.fixed_headers->end() ? found->second.source : nullptr;
}

ExpansionPtr expand_header(const Project& project, const Job& job, const Source& header,
                           const IncludeRequest& request) {
  if (project.fixed_headers) return project.fixed_headers->at(request.name).text;
  const Template& owner = *job.owner;
  const HeaderVariant* made = header_variant(owner, header);
  const lang::Bindings& params = (made != nullptr ? made->variant : *job.variant).params;
  const Dialect* dialect = project.loader->dialect_of(owner, header, params);
  if (dialect == &dialect::kPlain && job.dialect->extends_to_header != nullptr &&
      job.dialect->extends_to_header(header)) {
    dialect = job.dialect;
  }
  return project.loader->expand(owner, header, dialect, params);
}

}  // namespace shadergen::tool
