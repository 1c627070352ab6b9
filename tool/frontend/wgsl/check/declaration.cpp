#include <algorithm>
#include <bit>
#include <map>

#include "base/text.hpp"
#include "frontend/wgsl/ast/limits.hpp"
#include "frontend/wgsl/check/checker.hpp"

namespace shadergen::tool::wgsl {

void Checker::run() {
  filters_ = filtered(program_.directives);
  for (const DeclId id : program_.ordered) declaration(program_.decls[id]);
  assign_override_ids();
  uint32_t entry_points = 0;
  for (const DeclId id : program_.globals) {
    if (program_.decls[id].stage == Stage::none) continue;
    if (++entry_points > limit::kEntryPoints) {
      program_.fail(program_.decls[id].offset, "there are more entry points than the limit of {}",
                    limit::kEntryPoints);
    }
    entry_point(id);
  }
}

void Checker::declaration(Decl& decl) {
  switch (decl.kind) {
    case DeclKind::constant:
      decl.type = initialised_type(decl, Phase::constant);
      decl.at = program_.exprs[decl.init].at;
      break;
    case DeclKind::let:
      decl.type = initialised_type(decl, Phase::runtime);
      if (decl.type->is_plain() && !decl.type->constructible) {
        program_.fail(decl.offset, "a 'let' cannot hold {}", spell(decl.type));
      }
      break;
    case DeclKind::override:
      return override_declaration(decl);
    case DeclKind::variable:
      return variable(decl);
    case DeclKind::structure:
      return structure(decl);
    case DeclKind::function:
      return function(decl);
    case DeclKind::assertion: {
      const Expr& condition = value_of(decl.init, numeric(Scalar::boolean));
      require_phase(condition, Phase::constant, "the condition");
      if (integer(condition) == 0) program_.fail(decl.offset, "the assertion is false");
      break;
    }
    case DeclKind::alias:
    case DeclKind::parameter:
    case DeclKind::member:
      decl.type = type(decl.type_expr);
      break;
  }
}

const Type* Checker::initialised_type(Decl& decl, Phase latest) {
  const Type* declared = decl.type_expr != 0 ? type(decl.type_expr) : nullptr;
  if (decl.init == 0) return declared;
  Expr& init = declared != nullptr ? value_of(decl.init, declared) : value(decl.init);
  require_phase(init, latest, "the initializer");
  if (decl.kind != DeclKind::constant) make_concrete(init);
  return init.type;
}

void Checker::override_declaration(Decl& decl) {
  decl.type = initialised_type(decl, Phase::pipeline);
  if (!decl.type->is(TypeKind::scalar)) {
    program_.fail(decl.offset, "an override must be a scalar, not {}", spell(decl.type));
  }
  decl.binding = number_of(decl.attributes, Attr::id, 0).value_or(0);
  if (decl.binding > UINT16_MAX)
    program_.fail(decl.offset, "an override's @id must be below 65536");
}

// Those without @id take the free ids in source order, so that every entry point agrees.
void Checker::assign_override_ids() {
  std::map<uint32_t, DeclId> taken;
  std::vector<DeclId> unnumbered;
  for (const DeclId id : program_.globals) {
    const Decl& decl = program_.decls[id];
    if (decl.kind != DeclKind::override) continue;
    if (decl.attributes.count == 0) {
      unnumbered.push_back(id);
    } else if (const auto [other, fresh] = taken.emplace(decl.binding, id); !fresh) {
      program_.fail(decl.offset, "'{}' has the same @id as '{}'", program_.name(decl),
                    program_.name(program_.decls[other->second]));
    }
  }
  uint32_t next = 0;
  for (const DeclId id : unnumbered) {
    while (taken.contains(next)) ++next;
    program_.decls[id].binding = next++;
  }
}

void Checker::variable(Decl& decl) {
  if (++(decl.global ? global_variables_ : local_variables_) > limit::kVariables) {
    program_.fail(decl.offset, "there are more variables than the limit of {}", limit::kVariables);
  }
  decl.type = initialised_type(decl, decl.global ? Phase::pipeline : Phase::runtime);
  const auto args = program_[decl.children];
  if (args.size() > 2)
    program_.fail(program_.exprs[args[2]].offset, "'var' takes at most two template arguments");
  if (!args.empty()) {
    std::tie(decl.space, decl.access) = space_and_access(args[0], args.size() > 1 ? args[1] : 0);
  } else if (!decl.global) {
    decl.space = AddressSpace::function;
    decl.access = Access::read_write;
  } else if (decl.type->is_handle()) {
    decl.space = AddressSpace::handle;
    decl.access = Access::read;
  } else {
    program_.fail(decl.offset,
                  "a variable at module scope needs an address space, as in var<private>");
  }
  if (decl.global == (decl.space == AddressSpace::function)) {
    program_.fail(decl.offset, "a variable {} cannot be in the '{}' address space",
                  decl.global ? "at module scope" : "in a function", spell(decl.space));
  }
  if (decl.space != AddressSpace::handle) check_storable(decl.type, decl.space, decl.offset);
  if (decl.type->has_atomic && decl.access == Access::read) {
    program_.fail(decl.offset, "a buffer that holds atomics must be 'read_write'");
  }
  if (decl.init != 0 && decl.space > AddressSpace::private_) {
    program_.fail(decl.offset, "a variable in the '{}' address space cannot have an initializer",
                  spell(decl.space));
  }
  const auto group = number_of(decl.attributes, Attr::group, 0);
  const auto binding = number_of(decl.attributes, Attr::binding, 0);
  if (decl.space >= AddressSpace::uniform && decl.space != AddressSpace::immediate) {
    if (!group || !binding) program_.fail(decl.offset, "a resource needs both @group and @binding");
    decl.group = *group;
    decl.binding = *binding;
  } else if (group || binding) {
    program_.fail(decl.offset, "a variable in the '{}' address space takes no @group or @binding",
                  spell(decl.space));
  }
}

void Checker::structure(Decl& decl) {
  std::vector<Member> members;
  members.reserve(decl.children.count);
  uint64_t end = 0;
  uint32_t struct_align = 1;
  for (const DeclId id : program_[decl.children]) {
    Decl& member = program_.decls[id];
    declaration(member);
    const Type* held = member.type;
    if (!held->is_plain() || held->override_count != 0 ||
        (held->runtime_sized && !held->is(TypeKind::array))) {
      program_.fail(member.offset, "a structure cannot hold {}", spell(held));
    }
    if (held->runtime_sized && id != program_[decl.children].back()) {
      program_.fail(member.offset, "only the last member can be a runtime-sized array");
    }
    const uint32_t align = number_of(member.attributes, Attr::align, 1).value_or(held->align);
    if (!std::has_single_bit(align)) program_.fail(member.offset, "@align must be a power of two");
    if (align < held->align) {
      program_.fail(member.offset, "{} must be aligned to a multiple of {} bytes", spell(held),
                    held->align);
    }
    const auto size = number_of(member.attributes, Attr::size, static_cast<int64_t>(held->size));
    if (size && held->runtime_sized) {
      program_.fail(member.offset, "@size does not apply to a runtime-sized array");
    }
    member.builtin = interface_attributes(member.attributes, held);
    end = round_up(end, align);
    members.push_back({program_.name(member), held, static_cast<uint32_t>(end)});
    end += size ? *size : held->size;
    struct_align = std::max(struct_align, align);
  }
  check_locations(decl);
  const auto id = static_cast<DeclId>(&decl - program_.decls.data());
  decl.type = within_limits(types_.structure(program_.name(decl), id, std::move(members),
                                             struct_align, round_up(end, struct_align)),
                            decl.offset);
}

void Checker::function(Decl& decl) {
  const ScopedAssignment filters(filters_, filtered(decl.attributes));
  stage_attributes(decl);
  const auto interface = [&](ArenaRange attributes, const Type* of) {
    if (decl.stage == Stage::none && attributes.count != 0) {
      program_.fail(program_.attributes[attributes.first].offset,
                    "this attribute is for entry points alone");
    }
    return interface_attributes(attributes, of);
  };
  for (const DeclId id : program_[decl.children]) {
    Decl& parameter = program_.decls[id];
    declaration(parameter);
    if (parameter.type->kind < TypeKind::pointer && !parameter.type->constructible) {
      program_.fail(parameter.offset, "a parameter cannot be {}", spell(parameter.type));
    }
    parameter.builtin = interface(parameter.attributes, parameter.type);
  }
  const bool has_result = decl.type_expr != 0;
  decl.type = has_result ? type(decl.type_expr) : no_type();
  if (has_result && !decl.type->constructible) {
    program_.fail(program_.exprs[decl.type_expr].offset, "a function cannot return {}",
                  spell(decl.type));
  }
  interface(decl.result_attributes, decl.type);
  if (!has_result && program_.find(decl.attributes, Attr::must_use) != nullptr) {
    program_.fail(decl.offset, "@must_use needs a function that returns a value");
  }
  function_ = &decl;
  local_variables_ = 0;
  if ((statement(decl.body) & kNext) != 0 && has_result) {
    program_.fail(decl.offset, "'{}' can reach its end without returning a value",
                  program_.name(decl));
  }
  for (const Expr& expr : program_.exprs_in(decl.exprs)) {
    decl.inlined = std::min(decl.inlined + 1 + program_.decls[expr.decl].inlined,
                            limit::kInlinedExpressions + 1);
  }
}

std::optional<uint32_t> Checker::number_of(ArenaRange attributes, Attr kind, int64_t least) {
  const Attribute* attribute = program_.find(attributes, kind);
  if (attribute == nullptr) return std::nullopt;
  return attribute_number(value(program_[attribute->args][0]), least);
}

uint32_t Checker::attribute_number(Expr& argument, int64_t least) {
  require_phase(argument, Phase::constant, "the attribute's argument");
  if (!argument.type->is_integer_scalar()) {
    program_.fail(argument.offset, "expected i32 or u32, found {}", spell(argument.type));
  }
  make_concrete(argument);
  if (integer(argument) < least) program_.fail(argument.offset, "this must be at least {}", least);
  return static_cast<uint32_t>(integer(argument));
}

Checker::Filters Checker::filtered(ArenaRange attributes) {
  Filters filters = filters_;
  std::map<std::pair<Symbol, Symbol>, FilterSeverity> seen;
  for (const Attribute& filter : program_.attributes_in(attributes)) {
    if (filter.kind != Attr::diagnostic) continue;
    const std::string_view rule = program_.symbols[filter.words[0]];
    const auto [earlier, fresh] = seen.insert({{filter.words[0], filter.words[1]}, filter.level});
    // Only directives may repeat themselves.
    const bool directive = attributes.first < program_.directives.count;
    if (!fresh && (earlier->second != filter.level || !directive)) {
      program_.fail(filter.offset, "this diagnostic rule already has a severity here");
    }
    if (filter.words[1] != 0) continue;  // another implementation's rule
    if (rule == "derivative_uniformity") {
      filters.derivative = filter.level;
    } else if (rule == "subgroup_uniformity") {
      filters.subgroup = filter.level;
    } else {
      program_.report(
          Severity::warning,
          {filter.offset,
           fmt::format("unknown diagnostic rule '{}'{}", rule,
                       did_you_mean(rule, {"derivative_uniformity", "subgroup_uniformity"}))});
    }
  }
  return filters;
}

}  // namespace shadergen::tool::wgsl
