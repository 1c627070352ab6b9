#include "project/loader.hpp"

#include "project/file_kind.hpp"

namespace shadergen::tool {

const Source* TemplateLoader::find_include(const Template& owner, const Source* from,
                                           std::string_view name) {
  if (const auto made = owner.header_variants->find(name); made != owner.header_variants->end()) {
    return &made->second.source;
  }
  if (from != nullptr) {
    if (const Source* beside = workspace_.find(fs::path(from->path).parent_path() / name)) {
      return beside;
    }
  }
  for (const fs::path& folder : owner.search_path) {
    if (const Source* found = workspace_.find(folder / name)) return found;
  }
  return nullptr;
}

const Dialect* TemplateLoader::named_dialect(const Template& owner, const Source& file) const {
  const HeaderVariant* made = header_variant(owner, file);
  if (const Dialect* in_spec = made != nullptr ? made->dialect : owner.op.dialect) return in_spec;
  return dialect_ != nullptr ? dialect_ : dialect_by_ending(file.path);
}

const Dialect* TemplateLoader::dialect_of(const Template& owner, const Source& file,
                                          const lang::Bindings& params) {
  if (const Dialect* named = named_dialect(owner, file)) return named;
  const Dialect* found = expander_.dialect_of(file, owner.language, params);
  // The shader's ending also says whose braces its headers have.
  return narrowed(found, dialect_by_ending(owner.source->path));
}

ExpansionPtr TemplateLoader::expand(const Template& owner, const Source& file,
                                    const Dialect* dialect, const lang::Bindings& params) {
  const FindSource find = [&](std::string_view name, const Source& from) {
    return find_include(owner, &from, name);
  };
  return expander_.expand(file, {dialect, owner.language, params, find});
}

}  // namespace shadergen::tool
