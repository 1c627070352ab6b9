#include <algorithm>
#include <bit>
#include <map>

#include "base/text.hpp"
#include "frontend/wgsl/ast/limits.hpp"
#include "frontend/wgsl/ast/textures.hpp"
#include "frontend/wgsl/check/checker.hpp"

namespace shadergen::tool::wgsl {
namespace {

struct StageRow {
  Stage stage;
  Attr attribute;
  std::string_view name;
};

constexpr StageRow kStages[] = {{Stage::compute, Attr::compute, "compute"},
                                {Stage::vertex, Attr::vertex, "vertex"},
                                {Stage::fragment, Attr::fragment, "fragment"}};

std::string_view stage_name(Stage stage) { return kStages[static_cast<size_t>(stage) - 1].name; }

bool is_available(Fn fn, Stage stage) {
  if (is_derivative(fn)) return stage == Stage::fragment;
  if (is_barrier(fn)) return stage == Stage::compute;
  return stage != Stage::vertex || !(is_subgroup(fn) || is_atomic(fn));
}

bool is_available(const Decl& variable, Stage stage) {
  if (variable.space == AddressSpace::workgroup) return stage == Stage::compute;
  return stage != Stage::vertex || variable.resource_access() <= Access::read;
}

}  // namespace

void Checker::stage_attributes(Decl& function) {
  for (const StageRow& row : kStages) {
    if (program_.find(function.attributes, row.attribute) == nullptr) continue;
    if (function.stage != Stage::none)
      program_.fail(function.offset, "an entry point has one stage");
    function.stage = row.stage;
  }
  const Attribute* size = program_.find(function.attributes, Attr::workgroup_size);
  if ((size != nullptr) != (function.stage == Stage::compute)) {
    program_.fail(function.offset, "@compute and @workgroup_size go together");
  }
  if (const Attribute* lanes = program_.find(function.attributes, Attr::subgroup_size)) {
    require(program_.enabled.subgroup_size_control, "subgroup_size_control", lanes->offset);
    if (size == nullptr)
      program_.fail(lanes->offset, "@subgroup_size is for compute shaders alone");
  }
  if (size == nullptr) return;
  const auto args = program_[size->args];
  for (const ExprId arg : args) require_phase(value(arg), Phase::pipeline, "a workgroup's size");
  const Type* common = types_.concrete(common_type(args));
  if (!common->is_integer_scalar()) {
    program_.fail(size->offset, "a workgroup's size must be i32 or u32, not {}", spell(common));
  }
  uint64_t invocations = 1;
  for (const ExprId id : args) {
    Expr& arg = program_.exprs[id];
    convert(arg, common);
    if (!arg.is_constant()) continue;
    if (integer(arg) < 1) program_.fail(arg.offset, "a workgroup's size must be at least 1");
    invocations *= static_cast<uint64_t>(integer(arg));
    if (invocations > UINT32_MAX)
      program_.fail(arg.offset, "the workgroup's size does not fit u32");
  }
}

// 0 for any. WGSL also takes an override-expression, but a kernel's table holds a plain number.
uint32_t Checker::subgroup_size(const Decl& entry) {
  const Attribute* attribute = program_.find(entry.attributes, Attr::subgroup_size);
  if (attribute == nullptr) return 0;
  Expr& argument = value(program_[attribute->args][0]);
  if (argument.phase == Phase::pipeline) {
    program_.fail(
        argument.offset,
        "an override in @subgroup_size is not supported; make the size a template parameter");
  }
  const uint32_t lanes = attribute_number(argument, 1);
  if (!std::has_single_bit(lanes))
    program_.fail(attribute->offset, "@subgroup_size must be a power of two");
  const Expr& x =
      program_.exprs[program_[program_.find(entry.attributes, Attr::workgroup_size)->args][0]];
  if (x.is_constant() && integer(x) % lanes != 0) {
    program_.fail(x.offset, "the workgroup's width must be a multiple of the subgroup's size, {}",
                  lanes);
  }
  return lanes;
}

void Checker::interpolation(const Attribute& attribute) const {
  const std::string_view kind = program_.symbols[attribute.words[0]];
  const std::string_view sampling = program_.symbols[attribute.words[1]];
  const bool known = kind == "flat"
                         ? sampling.empty() || sampling == "first" || sampling == "either"
                         : (kind == "perspective" || kind == "linear") &&
                               (sampling.empty() || sampling == "center" ||
                                sampling == "centroid" || sampling == "sample");
  if (!known) program_.fail(attribute.offset, "there is no such interpolation");
}

// Checks what can be known without the entry point.
const BuiltinValue* Checker::interface_attributes(ArenaRange attributes, const Type* type) {
  const bool located = number_of(attributes, Attr::location, 0).has_value();
  const BuiltinValue* builtin = nullptr;
  if (const Attribute* attribute = program_.find(attributes, Attr::builtin)) {
    const std::string_view name = program_.symbols[attribute->words[0]];
    const auto all = builtin_values();
    const auto found = std::ranges::find(all, name, &BuiltinValue::name);
    if (found == all.end()) {
      program_.fail(attribute->offset, "unknown built-in value '{}'{}", name,
                    did_you_mean(name, names_of(all)));
    }
    builtin = &*found;
    const std::string_view mode = program_.symbols[attribute->words[1]];
    if (!mode.empty() && (name != "frag_depth" || (mode != "less" && mode != "greater"))) {
      program_.fail(attribute->offset, "'{}' has no mode '{}'", name, mode);
    }
    require(builtin->extension == nullptr || program_.enabled.*builtin->extension,
            builtin->extension == &Extensions::subgroups ? "subgroups" : name, attribute->offset);
    const Type* wanted = builtin->width != 0 ? numeric(builtin->scalar, builtin->width)
                                             : types_.array(numeric(builtin->scalar),
                                                            std::clamp(type->count, 1U, 8U));
    if (type != wanted) {
      program_.fail(attribute->offset, "'{}' is {}, not {}", name, spell(wanted), spell(type));
    }
  }
  for (const Attribute& attribute : program_.attributes_in(attributes)) {
    const auto insist = [&](bool holds, std::string_view text) {
      if (!holds) program_.fail(attribute.offset, "{}", text);
    };
    if (attribute.kind == Attr::location) {
      insist(builtin == nullptr, "@location and @builtin exclude each other");
      insist(type->is_scalar_or_vector() && type->host_shareable,
             "@location needs a number or a vector of numbers");
    } else if (attribute.kind == Attr::interpolate) {
      interpolation(attribute);
      insist(located, "@interpolate needs @location");
      insist(!is_integer(type->scalar) || program_.symbols[attribute.words[0]] == "flat",
             "the only interpolation of an integer is 'flat'");
    } else if (attribute.kind == Attr::invariant) {
      insist(builtin != nullptr && builtin->spirv == spirv::BuiltIn::Position,
             "@invariant needs @builtin(position)");
    } else if (attribute.kind == Attr::blend_src) {
      require(program_.enabled.dual_source_blending, "dual_source_blending", attribute.offset);
      insist(located && number_of(attributes, Attr::blend_src, 0) <= 1U,
             "@blend_src is 0 or 1, and needs @location");
    }
  }
  return builtin;
}

// These rules hold whether or not an entry point uses the structure.
void Checker::check_locations(const Decl& structure) const {
  std::set<std::pair<int64_t, int64_t>> taken;
  std::vector<const Decl*> located;
  bool blends = false;
  for (const DeclId id : program_[structure.children]) {
    const Decl& member = program_.decls[id];
    const int64_t location = checked_number(member.attributes, Attr::location);
    if (location < 0) continue;
    const int64_t source = checked_number(member.attributes, Attr::blend_src);
    if (!taken.emplace(location, source).second)
      program_.fail(member.offset, "this @location appears twice");
    located.push_back(&member);
    blends |= source >= 0;
  }
  if (!blends) return;
  if (taken != decltype(taken){{0, 0}, {0, 1}}) {
    program_.fail(structure.offset,
                  "with @blend_src, a structure has just two members with a location: "
                  "@location(0) @blend_src(0) and @location(0) @blend_src(1)");
  }
  if (located[0]->type != located[1]->type)
    program_.fail(located[1]->offset, "the two members with @blend_src must have one type");
}

// -1 if there is no such attribute.
int64_t Checker::checked_number(ArenaRange attributes, Attr kind) const {
  const Attribute* attribute = program_.find(attributes, kind);
  return attribute != nullptr ? integer(program_.exprs[program_[attribute->args][0]]) : -1;
}

void Checker::add_to_interface(StageInterface& interface, ArenaRange attributes, const Type* type,
                               uint32_t offset) {
  const auto number = [&](Attr kind) { return checked_number(attributes, kind); };
  const std::string_view stage = stage_name(interface.stage);
  if (const Attribute* attribute = program_.find(attributes, Attr::builtin)) {
    const std::string_view name = program_.symbols[attribute->words[0]];
    const BuiltinValue& builtin = builtin_value(name);
    if ((builtin.uses & BuiltinValue::use(interface.stage, interface.output)) == 0) {
      program_.fail(offset, "'{}' is not an {} of a {} shader", name,
                    interface.output ? "output" : "input", stage);
    }
    if (std::ranges::count(interface.builtins, &builtin) != 0) {
      program_.fail(offset, "'{}' appears twice", name);
    }
    interface.builtins.push_back(&builtin);
  } else if (number(Attr::location) >= 0) {
    if (interface.stage == Stage::compute)
      program_.fail(offset, "a compute shader has no @location");
    if (number(Attr::blend_src) >= 0 && !(interface.output && interface.stage == Stage::fragment))
      program_.fail(offset, "@blend_src is for a fragment shader's outputs alone");
    const int64_t slot = number(Attr::location) * 2 + std::max<int64_t>(number(Attr::blend_src), 0);
    if (!interface.locations.insert(slot).second)
      program_.fail(offset, "this @location appears twice");
    const Attribute* how = program_.find(attributes, Attr::interpolate);
    if (is_integer(type->scalar) && interface.output == (interface.stage == Stage::vertex) &&
        (how == nullptr || program_.symbols[how->words[0]] != "flat")) {
      program_.fail(offset, "an integer passed between stages needs @interpolate(flat)");
    }
  } else {
    program_.fail(offset, "what an entry point takes or returns needs @builtin or @location");
  }
}

std::vector<DeclId> Checker::reached_from(DeclId id) const {
  std::vector<bool> reached(program_.decls.size());
  reached[id] = true;
  std::vector<DeclId> uses;
  for (auto it = program_.ordered.rbegin(); it != program_.ordered.rend(); ++it) {
    if (!reached[*it]) continue;
    uses.push_back(*it);
    for (const Expr& expr : program_.exprs_in(program_.decls[*it].exprs)) reached[expr.decl] = true;
  }
  std::ranges::reverse(uses);
  return uses;
}

void Checker::check_stage_of(const Decl& used, const Decl& entry) const {
  const auto refuse = [&](uint32_t offset, std::string_view what) {
    program_.fail_with(
        {offset, fmt::format("a {} shader cannot use '{}'", stage_name(entry.stage), what)},
        {{entry.offset, fmt::format("the entry point '{}' reaches it", program_.name(entry))}});
  };
  if (used.kind == DeclKind::variable && !is_available(used, entry.stage)) {
    refuse(used.offset, program_.name(used));
  }
  if (used.discard != 0 && entry.stage != Stage::fragment) refuse(used.discard, "discard");
  for (const Expr& expr : program_.exprs_in(used.exprs)) {
    if (expr.kind == ExprKind::builtin && !is_available(overload_of(expr).fn, entry.stage)) {
      refuse(expr.offset, overload_of(expr).name);
    }
  }
}

void Checker::entry_point(DeclId id) {
  const Decl& entry = program_.decls[id];
  const auto add = [&](StageInterface& interface, ArenaRange attributes, const Type* type,
                       uint32_t offset) {
    if (type->decl == 0) return add_to_interface(interface, attributes, type, offset);
    for (const DeclId member_id : program_[program_.decls[type->decl].children]) {
      const Decl& member = program_.decls[member_id];
      add_to_interface(interface, member.attributes, member.type, member.offset);
    }
  };
  StageInterface inputs{entry.stage, false};
  for (const DeclId parameter_id : program_[entry.children]) {
    const Decl& parameter = program_.decls[parameter_id];
    add(inputs, parameter.attributes, parameter.type, parameter.offset);
  }
  StageInterface outputs{entry.stage, true};
  if (entry.type_expr != 0) {
    if (entry.stage == Stage::compute)
      program_.fail(entry.offset, "a compute shader returns no value");
    add(outputs, entry.result_attributes, entry.type, program_.exprs[entry.type_expr].offset);
  }
  if (entry.stage == Stage::vertex &&
      std::ranges::count(outputs.builtins, spirv::BuiltIn::Position, &BuiltinValue::spirv) == 0) {
    program_.fail(entry.offset, "a vertex shader must return @builtin(position)");
  }

  std::vector<DeclId> uses = reached_from(id);
  constexpr std::pair<int64_t, int64_t> kImmediateSlot{-1, -1};
  std::map<std::pair<int64_t, int64_t>, DeclId> slots;
  for (const DeclId used_id : uses) {
    const Decl& used = program_.decls[used_id];
    reached_expressions_ += used.exprs.count;
    if (reached_expressions_ > limit::kAnalysisSteps) {
      program_.fail(entry.offset, "checking the entry points takes more than the limit of {} steps",
                    limit::kAnalysisSteps);
    }
    check_stage_of(used, entry);
    if (used.space < AddressSpace::uniform) continue;
    const bool immediate = used.space == AddressSpace::immediate;
    const auto [other, fresh] = slots.emplace(
        immediate ? kImmediateSlot : std::pair<int64_t, int64_t>{used.group, used.binding},
        used_id);
    if (fresh) continue;
    program_.fail(used.offset, "'{}' uses both '{}' and '{}', which {}", program_.name(entry),
                  program_.name(program_.decls[other->second]), program_.name(used),
                  immediate ? "are both immediate" : "have the same @group and @binding");
  }
  // The optimiser and the driver inline every call.
  if (entry.inlined > limit::kInlinedExpressions) {
    program_.fail(entry.offset,
                  "with its calls inlined, '{}' has more expressions than the limit of {}",
                  program_.name(entry), limit::kInlinedExpressions);
  }
  program_.entries.push_back({id, std::move(uses), subgroup_size(entry)});
}

}  // namespace shadergen::tool::wgsl
