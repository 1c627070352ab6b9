#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "project/include_graph.hpp"
#include "project/name_uses.hpp"
#include "project/project.hpp"

namespace shadergen::tool {

// What becomes of each op's parameters. It goes by all that the op's files could do in any variant,
// so it does not depend on which kernels are built. Works on any number of threads.
class ParameterUse {
 public:
  ParameterUse(const std::vector<Definition>& definitions, TemplateLoader& loader)
      : definitions_(definitions), graph_(loader) {}

  // For the parameters that the shader reads as macros, by name. One that is to stay undefined has
  // no value.
  std::map<std::string, std::optional<std::string>> macros(const Template& owner,
                                                           const Variant& variant,
                                                           lang::Budget& budget);

  // Messages about the op's axes and parameters that nothing reads.
  void check_op(const Template& owner, Diagnostics& to);
  // The same about each -D.
  void check_definitions(const Project& project, Diagnostics& to);

 private:
  struct Parameter {
    bool in_markup = false;
    bool as_macro = false;
    NameUse in_shader;
  };
  struct OpUses {
    ReachableFiles reachable;
    bool plain = false;
    Language language = Language::glsl;
    std::map<std::string_view, Parameter> parameters;
  };
  // The names that an op could have been meant to get.
  struct KnownNames {
    std::vector<std::string_view> with_default;
    std::vector<std::string_view> others;
  };

  const OpUses& op_uses(const Template& owner);
  const NameUses& names_in(const Source& file, const OpUses& of);
  bool may_be_macro(const Template& owner, std::string_view name);
  // Throws Error if the shader's conditionals would not see the value as it was meant.
  void check_conditionals(const Template& owner, const Variant& variant, std::string_view name,
                          const lang::Value& value);
  bool is_read(const Template& owner, std::string_view name);
  void add_known_names(const Template& owner, KnownNames& to);
  static Diagnostic unread(Location where, std::string text, std::string_view name,
                           KnownNames known);

  const std::vector<Definition>& definitions_;  // each -D
  IncludeGraph graph_;
  std::array<Memo<const Source*, NameUses>, 4> names_in_;  // by Language and ShaderPart
  Memo<const Template*, OpUses> op_uses_;
};

}  // namespace shadergen::tool
