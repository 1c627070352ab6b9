#pragma once

#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/source.hpp"
#include "template/lang/scope.hpp"

namespace shadergen::tool {

enum class Language { glsl, wgsl };

class Expander;
struct ExpandOptions;
struct Expansion;

namespace dialect {
struct MarkupSyntax;
struct TreeNode;
struct Semantics;
}  // namespace dialect

using NameSet = std::set<std::string, std::less<>>;

// A template language: one row of dialects.def. Dialects are compared by address.
struct Dialect {
  using Parse = std::vector<dialect::TreeNode> (*)(const Source& source);

  std::string_view name;  // for --dialect and a spec's `dialect:`; empty if it is only detected
  std::span<const std::string_view> endings;  // such as ".j2", which names it in "gemm.wgsl.j2"
  // How it is detected in a file that names no dialect. Null if it never is.
  const dialect::MarkupSyntax* markup = nullptr;
  // Throws Error. The tree points into `source`.
  Parse parse = nullptr;
  const dialect::Semantics* semantics = nullptr;
  // The functions and variables that lie outside the parameters, fresh for one expansion of a
  // template that mentions `names`. May be null.
  lang::ScopePtr (*helpers)(Language language, const NameSet& names) = nullptr;
  // Whether a header with no markup is still read in this dialect when the shader is. May be null.
  bool (*extends_to_header)(const Source& header) = nullptr;

  // Where several dialects share one markup, a row with no parser stands for "one of these", and
  // has a function that chooses among them as it expands.
  std::span<const Dialect* const> candidates;
  std::shared_ptr<const Expansion> (*choose)(Expander& expander, const Source& source,
                                             const ExpandOptions& options) = nullptr;
};

namespace dialect {
#define DIALECT(name) extern const Dialect name;
#include "template/dialects/dialects.def"
#undef DIALECT
}  // namespace dialect

std::span<const Dialect* const> all_dialects();

// Throws Error for a name that no dialect has.
const Dialect* parse_dialect(std::string_view name, const Location& where);
// For help texts: "plain, dollar, jinja2 or tera".
std::string dialect_names();

// "", and then the endings of all dialects in alphabetical order.
std::span<const std::string_view> template_endings();
// Null if no dialect has this ending.
const Dialect* dialect_with_ending(std::string_view ending);

// `hint`, which may be null, if it is one of the candidates of `detected`; otherwise `detected`.
const Dialect* narrowed(const Dialect* detected, const Dialect* hint);

// Whether the name in an `#include` is computed, in any dialect.
bool has_markup(std::string_view file_name);

inline constexpr std::string_view kNameTheDialect =
    "name the dialect with --dialect, or with 'dialect:' in the spec";

}  // namespace shadergen::tool
