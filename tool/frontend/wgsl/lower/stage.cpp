// What an entry point takes and returns, and `discard`.
#include <algorithm>

#include "frontend/wgsl/lower/lowerer.hpp"

namespace shadergen::tool::wgsl {

using spirv::BuiltIn;
using spirv::Decoration;
using spirv::Op;

namespace {

// Many devices that compute in 16 bits cannot pass them between stages.
const Type* passed_as(const Type* type) {
  return type->has_f16 ? shaped_like(type, Scalar::f32) : type;
}

}  // namespace

void Lowerer::interpolate(Id variable, const Attribute& how) {
  const std::string_view kind = program_.symbols[how.words[0]];
  const std::string_view sampling = program_.symbols[how.words[1]];
  if (kind == "flat") out_.decorate(variable, Decoration::Flat);
  if (kind == "linear") out_.decorate(variable, Decoration::NoPerspective);
  if (sampling == "centroid") out_.decorate(variable, Decoration::Centroid);
  // On an output it has no effect, and would only ask for the feature.
  if (sampling == "sample" && stage() == Stage::fragment) {
    out_.require(spirv::Capability::SampleRateShading);
    out_.decorate(variable, Decoration::Sample);
  }
}

void Lowerer::mark_builtin(Id variable, const Attribute& attribute, bool is_output) {
  const BuiltinValue& value = builtin_value(program_.symbols[attribute.words[0]]);
  const BuiltIn builtin =
      value.spirv == BuiltIn::Position && !is_output ? BuiltIn::FragCoord : value.spirv;
  out_.decorate(variable, Decoration::BuiltIn, {word(builtin)});
  if (stage() == Stage::fragment && !is_output && is_integer(value.scalar))
    out_.decorate(variable, Decoration::Flat);
  if (value.extension == &Extensions::subgroups) out_.require(spirv::Capability::GroupNonUniform);
  if (builtin == BuiltIn::ClipDistance) out_.require(spirv::Capability::ClipDistance);
  if (builtin == BuiltIn::PrimitiveId) out_.require(spirv::Capability::Geometry);
  if (builtin == BuiltIn::SampleId) out_.require(spirv::Capability::SampleRateShading);
  if (builtin != BuiltIn::FragDepth) return;
  out_.execution_mode(main_, spirv::ExecutionMode::DepthReplacing);
  const std::string_view mode = program_.symbols[attribute.words[1]];
  if (mode == "less") out_.execution_mode(main_, spirv::ExecutionMode::DepthLess);
  if (mode == "greater") out_.execution_mode(main_, spirv::ExecutionMode::DepthGreater);
}

Lowerer::StageVariable Lowerer::stage_variable(std::string_view name, ArenaRange attributes,
                                               const Type* of, bool is_output) {
  const Attribute* builtin = program_.find(attributes, Attr::builtin);
  StageVariable made{.type = of};
  made.is_mask = builtin != nullptr &&
                 builtin_value(program_.symbols[builtin->words[0]]).spirv == BuiltIn::SampleMask;
  made.held = type(passed_as(of));
  if (made.is_mask) made.held = out_.declare_once(Op::OpTypeArray, {made.held, u32(1)});
  made.id = declare_variable(made.held,
                             is_output ? spirv::StorageClass::Output : spirv::StorageClass::Input);
  out_.name(made.id, name);
  stage_variables_.push_back(made.id);
  const bool between_stages = is_output == (stage() == Stage::vertex);
  for (const Attribute& attribute : program_.attributes_in(attributes)) {
    if (attribute.kind == Attr::location || attribute.kind == Attr::blend_src) {
      out_.decorate(made.id,
                    attribute.kind == Attr::location ? Decoration::Location : Decoration::Index,
                    {constant_bits(program_.exprs[program_[attribute.args][0]])});
    }
    if (attribute.kind == Attr::builtin) mark_builtin(made.id, attribute, is_output);
    if (attribute.kind == Attr::interpolate && between_stages) interpolate(made.id, attribute);
    if (attribute.kind == Attr::invariant && is_output)
      out_.decorate(made.id, Decoration::Invariant);
  }
  return made;
}

Operand Lowerer::stage_input(const Decl& input) {
  const StageVariable variable =
      stage_variable(program_.name(input), input.attributes, input.type, false);
  const Operand passed{out_.value(Op::OpLoad, variable.held, {variable.id}), passed_as(input.type)};
  return variable.is_mask ? op(Op::OpCompositeExtract, input.type, {passed, 0})
                          : convert(passed, input.type->scalar);
}

void Lowerer::declare_outputs() {
  const Decl& entry = program_.decls[entry_.function];
  if (entry.type->decl != 0) {
    for (const DeclId id : program_[program_.decls[entry.type->decl].children]) {
      const Decl& member = program_.decls[id];
      outputs_.push_back(
          stage_variable(program_.name(member), member.attributes, member.type, true));
    }
  } else if (entry.type_expr != 0) {
    outputs_.push_back(stage_variable("result", entry.result_attributes, entry.type, true));
  }
  if (stage() != Stage::vertex) return;
  // WebGPU's points are one pixel wide, and Vulkan's have no size unless the shader gives one.
  const Operand one = number(numeric(Scalar::f32), 1);
  const Id size = declare_variable(type(one.type), spirv::StorageClass::Output);
  out_.decorate(size, Decoration::BuiltIn, {word(BuiltIn::PointSize)});
  stage_variables_.push_back(size);
  out_.effect(Op::OpStore, {size, one});
}

void Lowerer::store_outputs(Operand result) {
  for (uint32_t i = 0; i < outputs_.size(); ++i) {
    const StageVariable& output = outputs_[i];
    Operand part = result.type->decl != 0 ? extract(result, i) : result;
    if (output.type->has_f16) part = convert(part, Scalar::f32);
    out_.effect(Op::OpStore, {output.id, output.is_mask ? out_.value(Op::OpCompositeConstruct,
                                                                     output.held, {part})
                                                        : part.id});
  }
}

bool Lowerer::needs_helper_invocations() const {
  const auto looks_at_neighbours = [](const Expr& expr) {
    return expr.kind == ExprKind::builtin &&
           (is_derivative(overload_of(expr).fn) || is_subgroup(overload_of(expr).fn));
  };
  return std::ranges::any_of(entry_.uses, [&](DeclId id) {
    return std::ranges::any_of(program_.exprs_in(program_.decls[id].exprs), looks_at_neighbours);
  });
}

// In WGSL a discarded invocation runs on, as a helper for its neighbours' derivatives. That takes a
// device feature, so where nothing could tell, the invocation ends instead. It does so in a call,
// since a continuing block may not end it.
void Lowerer::discard() {
  if (!demotes_) demotes_ = needs_helper_invocations();
  if (*demotes_) {
    out_.require(spirv::Capability::DemoteToHelperInvocation);
    out_.require_extension("SPV_EXT_demote_to_helper_invocation");
    return out_.effect(Op::OpDemoteToHelperInvocation);
  }
  if (kill_ == 0) kill_ = out_.new_id();
  op(Op::OpFunctionCall, no_type(), {kill_});
}

void Lowerer::kill_function() {
  const Id nothing = type(no_type());
  out_.name(kill_, "discard");
  out_.begin_function(kill_, nothing, out_.declare_once(Op::OpTypeFunction, {nothing}));
  out_.begin_body();
  out_.terminate(Op::OpKill);
  out_.end_function();
}

}  // namespace shadergen::tool::wgsl
