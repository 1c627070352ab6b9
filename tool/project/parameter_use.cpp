#include "project/parameter_use.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "template/lang/lang.hpp"

namespace shadergen::tool {
namespace {

bool is_setting(std::string_view name) { return name == "VK_VERSION" || name == "SUBGROUP_SIZE"; }

bool is_from_flag(const std::vector<Definition>& definitions, std::string_view name) {
  return std::ranges::any_of(definitions,
                             [&](const Definition& given) { return given.macro.name == name; });
}

// A plain shader has no other way to get a value. A template has, and its markup may declare the
// name unseen, so there only the preprocessor's conditionals count.
bool reads_as_macro(const NameUse& use, bool plain, Language language) {
  // There a `#define` gives way to a parameter.
  if (language == Language::wgsl && use.defined) return plain;
  if (plain) return use.tested || (!use.defined && (use.evaluated || (use.used && !use.declared)));
  return !use.defined && (use.tested || use.evaluated);
}

std::optional<std::string> macro_value(const lang::Value& value, const NameUse& use,
                                       lang::Budget& budget) {
  if (value.is(lang::Value::Kind::none)) return std::nullopt;
  if (!value.is(lang::Value::Kind::boolean)) return to_text(value, budget);
  const bool off_by_default = use.default_value == "0" || use.default_value == "false";
  if (off_by_default && !value.truthy()) return std::nullopt;
  const bool in_code_only = use.default_value.empty()
                                ? !use.tested && !use.evaluated
                                : use.default_value == "true" || use.default_value == "false";
  if (in_code_only) return value.truthy() ? "true" : "false";
  if (value.truthy()) return "1";
  // Left undefined, it would take the shader's default.
  return use.default_value.empty() && (use.tested || !use.used) ? std::nullopt
                                                                : std::optional<std::string>("0");
}

}  // namespace

const NameUses& ParameterUse::names_in(const Source& file, const OpUses& of) {
  const ShaderPart part = of.plain ? ShaderPart::all : ShaderPart::directives;
  return names_in_[2 * static_cast<size_t>(of.language) + static_cast<size_t>(part)].get(
      &file, [&] { return name_uses(file.text, of.language, part); });
}

const ParameterUse::OpUses& ParameterUse::op_uses(const Template& owner) {
  return op_uses_.get(&owner, [&] {
    OpUses found{.language = owner.language};
    for (const std::string& name : owner.op.parameters) found.parameters[name];
    if (std::ranges::all_of(owner.op.parameters, is_variants_name)) return found;
    found.reachable = graph_.from(owner, *owner.source);
    found.plain = found.reachable.files[0].outline == nullptr;
    for (auto& [name, parameter] : found.parameters) {
      for (const ReachableFiles::File& file : found.reachable.files) {
        const bool in_markup = file.outline != nullptr && file.outline->names.contains(name);
        parameter.in_markup |= in_markup;
        if (is_variants_name(name)) continue;
        const NameUses& uses = names_in(*file.source, found);
        if (const auto entry = uses.find(name); entry != uses.end()) {
          NameUse use = entry->second;
          // In this file the name stands inside markup, which the scan took for GLSL.
          if (in_markup) use.used = false;
          parameter.in_shader.add(use);
        }
      }
      parameter.as_macro = reads_as_macro(parameter.in_shader, found.plain, owner.language);
    }
    return found;
  });
}

bool ParameterUse::may_be_macro(const Template& owner, std::string_view name) {
  const OpUses& found = op_uses(owner);
  return !found.reachable.complete || name.starts_with("GL_") ||
         owner.op.parameters.contains(name) ||
         std::ranges::any_of(found.reachable.files, [&](const ReachableFiles::File& file) {
           const NameUses& uses = names_in(*file.source, found);
           const auto use = uses.find(name);
           return use != uses.end() && (use->second.defined || !use->second.default_value.empty());
         });
}

void ParameterUse::check_conditionals(const Template& owner, const Variant& variant,
                                      std::string_view name, const lang::Value& value) {
  const OpUses& found = op_uses(owner);
  const NameUse& use = found.parameters.at(name).in_shader;
  if (use.evaluated && value.is_text() && is_identifier(value.text()) &&
      !may_be_macro(owner, value.text())) {
    fail(variant.defined_at,
         "'#if' would read {} as 0, since '{}' is no macro; give it a number, or test it in markup",
         name, value.text());
  }
  const bool only_tested = found.plain && !use.evaluated && !use.used && use.default_value.empty();
  if (only_tested && value.is(lang::Value::Kind::integer) && value.integer() == 0) {
    fail(variant.defined_at,
         "{} is 0, but the shader only asks whether it is defined; write false to leave it "
         "undefined, or list it under 'defines'",
         name);
  }
}

std::map<std::string, std::optional<std::string>> ParameterUse::macros(const Template& owner,
                                                                       const Variant& variant,
                                                                       lang::Budget& budget) {
  std::map<std::string, std::optional<std::string>> macros;
  for (const auto& [name, parameter] : op_uses(owner).parameters) {
    const lang::Value* value = parameter.as_macro ? find(variant.params, name) : nullptr;
    // That size stands for any.
    if (value == nullptr || (name == "SUBGROUP_SIZE" && !value->truthy())) continue;
    if (!is_from_flag(definitions_, name) && std::ranges::count(owner.op.defines, name) == 0) {
      check_conditionals(owner, variant, name, *value);
    }
    macros[std::string(name)] = macro_value(*value, parameter.in_shader, budget);
  }
  return macros;
}

bool ParameterUse::is_read(const Template& owner, std::string_view name) {
  if (is_setting(name) || owner.op.read_by_spec.contains(name)) return true;
  const OpUses& found = op_uses(owner);
  const auto parameter = found.parameters.find(name);
  if (parameter == found.parameters.end()) return false;
  return !found.reachable.complete || parameter->second.in_markup || parameter->second.as_macro;
}

void ParameterUse::add_known_names(const Template& owner, KnownNames& to) {
  const auto add = [&](std::string_view name, bool has_default) {
    if (!is_from_flag(definitions_, name))
      (has_default ? to.with_default : to.others).push_back(name);
  };
  for (const ReachableFiles::File& file : op_uses(owner).reachable.files) {
    if (file.outline != nullptr) {
      for (const std::string& name : file.outline->names) add(name, false);
    }
    for (const auto& [name, use] : names_in(*file.source, op_uses(owner))) {
      if (owner.op.parameters.contains(name)) continue;
      if (use.tested || use.evaluated) add(name, !use.default_value.empty());
    }
  }
}

// Next to a name that has a default, it is a misspelling that would build the default unnoticed.
Diagnostic ParameterUse::unread(Location where, std::string text, std::string_view name,
                                KnownNames known) {
  // Of two names that are equally near, the first is taken.
  std::ranges::sort(known.with_default);
  std::ranges::sort(known.others);
  const std::string meant = did_you_mean(name, known.with_default);
  return {meant.empty() ? Severity::warning : Severity::error, std::move(where),
          std::move(text) + (meant.empty() ? did_you_mean(name, known.others) : meant)};
}

void ParameterUse::check_op(const Template& owner, Diagnostics& to) {
  const Op& op = owner.op;
  std::optional<KnownNames> known;
  const auto report = [&](const Location& where, std::string_view what, const std::string& name) {
    if (!known) add_known_names(owner, known.emplace());
    return unread(where, fmt::format("nothing in '{}' reads the {} '{}'", op.name, what, name),
                  name, *known);
  };
  const auto read = [&](const std::string& name) { return is_read(owner, name); };
  std::set<std::string_view> on_axes;
  for (const ParameterAxis& axis : op.axes) {
    on_axes.insert(axis.names.begin(), axis.names.end());
    // A template that reads NAME can tell the variants apart by their suffixes.
    if (axis.points < 2 || std::ranges::any_of(axis.names, read) || read("NAME")) continue;
    to.push_back(report(axis.defined_at, "axis", axis.names[0]));
    to.back().notes.push_back({.text = "its values all give the same kernel"});
  }
  for (const std::string& name : op.parameters) {
    if (is_variants_name(name) || on_axes.contains(name) || read(name) ||
        is_from_flag(definitions_, name) || op_uses(owner).parameters.at(name).in_shader.declared) {
      continue;
    }
    Diagnostic message = report(op.defined_at, "parameter", name);
    // Templates often share parameters that only some of them read.
    const bool has_near_name = op_uses(owner).plain && message.text.ends_with('?');
    if (message.severity == Severity::error || has_near_name) to.push_back(std::move(message));
  }
}

void ParameterUse::check_definitions(const Project& project, Diagnostics& to) {
  std::set<std::string_view> seen;
  for (const Definition& given : definitions_) {
    const std::string& name = given.macro.name;
    const auto reads = [&](const Template& owner) {
      if (is_variants_name(name)) return true;
      if (owner.op.outranked.contains(name)) return false;
      if (is_read(owner, name)) return true;
      // Plain GLSL gets every -D as a macro, so any mention there is a use.
      const OpUses& found = op_uses(owner);
      return found.plain && owner.language == Language::glsl &&
             std::ranges::any_of(found.reachable.files, [&](const ReachableFiles::File& file) {
               return names_in(*file.source, found).contains(name);
             });
    };
    if (!seen.insert(name).second || std::ranges::any_of(project.templates, reads)) continue;
    const auto outranks = std::ranges::find_if(project.templates, [&](const Template& owner) {
      return owner.op.outranked.contains(name);
    });
    if (outranks != project.templates.end()) {
      to.push_back({Severity::warning, outranks->op.defined_at,
                    fmt::format("-D {} has no effect, as each variant of '{}' has its own value; "
                                "choose among them with --only",
                                name, outranks->op.name)});
      continue;
    }
    KnownNames known;
    for (const Template& owner : project.templates) {
      for (const std::string& other : owner.op.parameters) {
        if (is_variants_name(other) || is_from_flag(definitions_, other)) continue;
        known.with_default.push_back(other);
      }
      add_known_names(owner, known);
    }
    to.push_back(unread({}, fmt::format("nothing reads -D {}", name), name, known));
  }
}

}  // namespace shadergen::tool
