#include "frontend/wgsl/ast/textures.hpp"
#include "frontend/wgsl/lower/lowerer.hpp"
#include "spirv/guard_names.hpp"

namespace shadergen::tool::wgsl {

using spirv::Op;
using ImageOperand = spirv::ImageOperands;

struct Lowerer::TextureCall {
  // An id of 0 where the call has no such argument.
  Operand& operator[](TypePattern role) { return by_role[word(role)]; }
  Operand operator[](TypePattern role) const { return by_role[word(role)]; }
  const TextureKind& kind() const { return *(*this)[TypePattern::texture].type->texture; }

  std::array<Operand, word(TypePattern::colour)> by_role;
  Operand first_gradient;
};

Operand Lowerer::texture_builtin(const Expr& expr) {
  const Overload& overload = overload_of(expr);
  const Signature signature = signature_for(overload, program_, expr);
  TextureCall call;
  for (uint32_t i = 0; i < signature.count; ++i) {
    const TypePattern role = signature.parameters[i].role;
    if (role == TypePattern::gradient) call.first_gradient = call[role];
    call[role == TypePattern::comparison ? TypePattern::sampler : role] =
        value(program_[expr.args][i]);
  }
  const Operand texture = call[TypePattern::texture];
  switch (overload.fn) {
    case Fn::texture_size:
      return first_components(texture_extent(texture, texture_level(call)), expr.type->rows);
    case Fn::texture_layers:
      return extract(texture_extent(texture, u32(0)), 2);
    case Fn::texture_query:
      return texture_query(static_cast<Op>(overload.instruction.uint), texture);
    case Fn::texture_load:
      return first_components(texture_load(call), expr.type->rows);
    case Fn::texture_store:
      texture_store(call);
      return {};
    default:
      return first_components(texture_sample(overload, call), expr.type->rows);
  }
}

Operand Lowerer::first_components(Operand vector, uint32_t count) {
  if (vector.type->rows == count) return vector;
  if (count == 1) return extract(vector, 0);
  return compose(numeric(vector.type->scalar, count),
                 [&](uint32_t i) { return extract(vector, i); });
}

Operand Lowerer::texture_query(Op code, Operand texture) {
  out_.require(spirv::Capability::ImageQuery);
  return op(code, numeric(Scalar::u32), {texture});
}

// The mip level that the call names, within those that the texture has.
Operand Lowerer::texture_level(const TextureCall& call) {
  if (call[TypePattern::level].id == 0) return u32(0);
  const Operand level = as_unsigned(call[TypePattern::level]);
  if (shared_.options.trusted) return level;
  return bounded(level, texture_query(Op::OpImageQueryLevels, call[TypePattern::texture]));
}

// Its dimensions, then its layers if it has any.
Operand Lowerer::texture_extent(Operand texture, Operand level) {
  const TextureKind& kind = *texture.type->texture;
  const Type* extent = numeric(Scalar::u32, kind.dimensions() + (kind.arrayed ? 1 : 0));
  out_.require(spirv::Capability::ImageQuery);
  return kind.multisampled || kind.is(TextureClass::storage)
             ? op(Op::OpImageQuerySize, extent, {texture})
             : op(Op::OpImageQuerySizeLod, extent, {texture, level});
}

Operand Lowerer::texel_address(const TextureCall& call) {
  const Operand texel = as_unsigned(call[TypePattern::texel]);
  if (!call.kind().arrayed) return texel;
  return op(Op::OpCompositeConstruct, numeric(Scalar::u32, 3),
            {texel, as_unsigned(call[TypePattern::layer])});
}

Operand Lowerer::texture_load(const TextureCall& call) {
  const bool guarded = !shared_.options.trusted;
  const Operand texture = call[TypePattern::texture];
  const Type* colour = numeric(texture.type->scalar, 4);
  const Operand level = texture_level(call);
  Operand texel = texel_address(call);
  if (guarded) texel = bounded(texel, texture_extent(texture, level));
  if (call.kind().is(TextureClass::storage)) return op(Op::OpImageRead, colour, {texture, texel});
  if (!call.kind().multisampled) {
    return op(Op::OpImageFetch, colour, {texture, texel, word(ImageOperand::Lod), level});
  }
  Operand sample = as_unsigned(call[TypePattern::sample]);
  if (guarded) sample = bounded(sample, texture_query(Op::OpImageQuerySamples, texture));
  return op(Op::OpImageFetch, colour, {texture, texel, word(ImageOperand::Sample), sample});
}

void Lowerer::texture_store(const TextureCall& call) {
  const Operand texture = call[TypePattern::texture];
  const Operand texel = texel_address(call);
  const auto write = [&] {
    out_.effect(Op::OpImageWrite, {texture, texel, call[TypePattern::vector]});
  };
  if (shared_.options.trusted) return write();
  Operand inside = apply(Tok::less, texel, texture_extent(texture, {}));
  if (inside.type->is(TypeKind::vector)) inside = op(Op::OpAll, numeric(Scalar::boolean), {inside});
  if (shared_.options.debug_lines) out_.name(inside, spirv::kTexelInsideName);
  if_then(inside, write);
}

Operand Lowerer::texture_sample(const Overload& overload, const TextureCall& call) {
  const Operand texture = call[TypePattern::texture];
  Operand coord = call[TypePattern::coord];
  if (overload.fn == Fn::texture_sample_clamped) {
    const Operand size = convert(texture_extent(texture, u32(0)), Scalar::f32);
    const Operand half_texel = apply(Tok::slash, number(size.type, 0.5), size);
    const Operand far_edge = apply(Tok::minus, number(size.type, 1), half_texel);
    coord = minimum(maximum(coord, half_texel), far_edge);
  }
  if (call.kind().arrayed) {
    coord = op(Op::OpCompositeConstruct, numeric(Scalar::f32, coord.type->rows + 1U),
               {coord, convert(call[TypePattern::layer], Scalar::f32)});
  }
  const Id sampled_type = out_.declare_once(Op::OpTypeSampledImage, {type(texture.type)});
  std::vector<uint32_t> operands{
      out_.value(Op::OpSampledImage, sampled_type, {texture, call[TypePattern::sampler]}), coord};
  const auto code = static_cast<Op>(overload.instruction.real);
  if (call[TypePattern::reference].id != 0) operands.push_back(call[TypePattern::reference]);
  if (code == Op::OpImageGather) {
    operands.push_back(call[TypePattern::component].id != 0 ? call[TypePattern::component]
                                                            : u32(0));
  }

  const size_t mask = operands.size();
  const auto add = [&](ImageOperand kind, WordSpan ids) {
    operands.resize(std::max(operands.size(), mask + 1));
    operands[mask] |= word(kind);
    operands.insert(operands.end(), ids.begin(), ids.end());
  };
  if (call[TypePattern::gradient].id != 0) {
    add(ImageOperand::Grad, {call.first_gradient, call[TypePattern::gradient]});
  } else if (const Operand bias = call[TypePattern::bias]; bias.id != 0) {
    // The range that WGSL clamps it to.
    add(ImageOperand::Bias, {glsl(GLSLstd450::NClamp, bias.type,
                                  {bias, number(bias.type, -16), number(bias.type, 15.99F)})});
  } else if (code == Op::OpImageSampleExplicitLod || code == Op::OpImageSampleDrefExplicitLod) {
    const Operand lod =
        call[TypePattern::lod].id != 0 ? call[TypePattern::lod] : call[TypePattern::level];
    add(ImageOperand::Lod,
        {lod.id != 0 ? convert(lod, Scalar::f32) : number(numeric(Scalar::f32), 0)});
  }
  if (call[TypePattern::offset].id != 0)
    add(ImageOperand::ConstOffset, {call[TypePattern::offset]});
  const bool compares =
      code == Op::OpImageSampleDrefExplicitLod || code == Op::OpImageSampleDrefImplicitLod;
  const uint32_t width = compares ? 1 : 4;
  return op(code, numeric(texture.type->scalar, width), operands);
}

}  // namespace shadergen::tool::wgsl
