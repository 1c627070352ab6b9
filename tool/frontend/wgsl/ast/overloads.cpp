#include <optional>

#include "frontend/wgsl/ast/builtins.hpp"
#include "frontend/wgsl/ast/textures.hpp"

namespace shadergen::tool::wgsl {
namespace {

// Deduces an overload's scalar and shape from the arguments, then spells out each parameter's type.
// The arguments fit if each converts to its parameter.
class Deduction {
 public:
  Deduction(const Overload& overload, Types& types, bool constant)
      : overload_(overload), types_(types), may_be_abstract_(constant) {}

  void learn(TypePattern role, const Type* argument) {
    switch (role) {
      case TypePattern::any:
      case TypePattern::vector:
      case TypePattern::matrix:
      case TypePattern::square:
        if (shape_ == nullptr) shape_ = argument;
        [[fallthrough]];
      case TypePattern::scalar:
        if (!scalar_ || converts(*scalar_, argument->scalar)) scalar_ = argument->scalar;
        break;
      case TypePattern::exponent:
        may_be_abstract_ &= argument->is_abstract();
        break;
      case TypePattern::atomic:
      case TypePattern::workgroup:
        if (argument->is(TypeKind::pointer)) {
          pointee_ = argument->element;
          scalar_ = pointee_->scalar;
        }
        break;
      case TypePattern::texture:
        if (argument->is(TypeKind::texture)) {
          texture_ = argument->texture;
          scalar_ = argument->scalar;
        }
        break;
      default:
        break;
    }
  }

  // Settles on the first scalar that the overload allows and the arguments convert to.
  bool settle() {
    if (overload_.textures != 0 &&
        (texture_ == nullptr || (overload_.textures >> (texture_ - kTextureKinds) & 1) == 0)) {
      return false;
    }
    if (overload_.scalars == 0) return true;
    for (uint32_t i = 0; i <= static_cast<uint32_t>(Scalar::boolean); ++i) {
      const auto candidate = static_cast<Scalar>(i);
      if ((overload_.scalars >> i & 1) != 0 && (may_be_abstract_ || !is_abstract(candidate)) &&
          (!scalar_ || converts(*scalar_, candidate))) {
        scalar_ = candidate;
        return true;
      }
    }
    return false;
  }

  // Null if nothing can be passed. For the result, `argument` is null.
  const Type* type_of(Parameter parameter, const Type* argument) const {
    const auto integers = [&](uint32_t width) {
      return numeric(argument->scalar == Scalar::u32 ? Scalar::u32 : Scalar::i32, width);
    };
    const auto itself_if = [&](bool fits) { return fits ? argument : nullptr; };
    switch (parameter.role) {
      case TypePattern::none:
        return no_type();
      case TypePattern::fixed:
        return numeric(parameter.scalar, parameter.width);
      case TypePattern::scalar:
        return numeric(*scalar_);
      case TypePattern::any:
        return numeric(*scalar_, shape_->rows);
      case TypePattern::vector:
        if (parameter.width != 0) return numeric(*scalar_, parameter.width);
        return shape_->is(TypeKind::vector) ? shaped_like(shape_, *scalar_) : nullptr;
      case TypePattern::matrix:
        if (argument == nullptr) return numeric(*scalar_, shape_->columns, shape_->rows);
        return shape_->is(TypeKind::matrix) ? shaped_like(shape_, *scalar_) : nullptr;
      case TypePattern::square:
        return shape_->is(TypeKind::matrix) ? numeric(*scalar_, shape_->rows, shape_->rows)
                                            : nullptr;
      case TypePattern::condition:
        return numeric(Scalar::boolean, shape_->rows);
      case TypePattern::exponent:
        return numeric(is_abstract(*scalar_) ? Scalar::abstract_int : Scalar::i32, shape_->rows);
      case TypePattern::atomic:
        return itself_if(pointee_ != nullptr && pointee_->is(TypeKind::atomic));
      case TypePattern::runtime_array:
        return itself_if(argument->is(TypeKind::pointer) &&
                         argument->element->is(TypeKind::array) &&
                         argument->element->runtime_sized);
      case TypePattern::buffer:
        return itself_if(argument->is(TypeKind::pointer) &&
                         argument->element->is(TypeKind::buffer));
      case TypePattern::workgroup:
        if (argument == nullptr)
          return pointee_->is(TypeKind::atomic) ? pointee_->element : pointee_;
        return itself_if(argument->space == AddressSpace::workgroup &&
                         (pointee_->constructible || pointee_->is(TypeKind::atomic)));
      case TypePattern::frexp:
        return types_.result(BuiltinResult::frexp, shaped_like(shape_, *scalar_));
      case TypePattern::modf:
        return types_.result(BuiltinResult::modf, shaped_like(shape_, *scalar_));
      case TypePattern::exchange:
        return types_.result(BuiltinResult::exchange, numeric(*scalar_));
      case TypePattern::bytes:
      case TypePattern::lane:
      case TypePattern::const_lane:
      case TypePattern::quad_lane:
      case TypePattern::layer:
      case TypePattern::level:
      case TypePattern::sample:
      case TypePattern::component:
        return integers(1);
      case TypePattern::delta:
        return numeric(Scalar::u32);
      case TypePattern::texture:
        return itself_if(!(overload_.fn == Fn::texture_load && argument->access == Access::write) &&
                         !(overload_.fn == Fn::texture_store && argument->access == Access::read));
      case TypePattern::sampler:
      case TypePattern::comparison:
        return types_.sampler(parameter.role == TypePattern::comparison);
      case TypePattern::coord:
      case TypePattern::gradient:
        return numeric(Scalar::f32, texture_->coordinates());
      case TypePattern::texel:
        return integers(texture_->coordinates());
      case TypePattern::lod:
      case TypePattern::bias:
      case TypePattern::reference:
        return numeric(Scalar::f32);
      case TypePattern::offset:
        return numeric(Scalar::i32, texture_->coordinates());
      case TypePattern::size:
        return numeric(Scalar::u32, texture_->dimensions());
      case TypePattern::colour:
        return numeric(*scalar_, texture_->is(TextureClass::depth) ? 1 : 4);
    }
    return nullptr;
  }

 private:
  const Overload& overload_;
  Types& types_;
  bool may_be_abstract_;
  std::optional<Scalar> scalar_;
  const Type* shape_ = nullptr;
  const Type* pointee_ = nullptr;
  const TextureKind* texture_ = nullptr;
};

}  // namespace

Signature signature_for(const Overload& overload, const Program& program, const Expr& call) {
  const Signature& full = overload.signature;
  const uint32_t position = full.parameters[0].role == TypePattern::texture ? 0 : 1;
  if (overload.textures == 0 || position >= call.args.count) return full;
  const TextureKind* texture = program.argument(call, position).type->texture;
  if (texture == nullptr) return full;
  Signature taken{.result = full.result};
  for (const Parameter& parameter : std::span{full.parameters}.first(full.count)) {
    if (parameter.role == TypePattern::layer && !texture->arrayed) continue;
    if (parameter.role == TypePattern::offset &&
        (taken.count == call.args.count || texture->is_cube() || texture->coordinates() == 1)) {
      continue;
    }
    taken.parameters[taken.count++] = parameter;
  }
  return taken;
}

Match match(const Overload& overload, Program& program, const Expr& call) {
  Match found{signature_for(overload, program, call)};
  const Signature& signature = found.signature;
  if (signature.count != call.args.count) return found;
  Deduction deduction(overload, program.types, call.is_constant());
  for (uint32_t i = 0; i < signature.count; ++i) {
    deduction.learn(signature.parameters[i].role, program.argument(call, i).type);
  }
  if (!deduction.settle()) return found;
  for (uint32_t i = 0; i < signature.count; ++i) {
    const Type* argument = program.argument(call, i).type;
    const Type* wanted = deduction.type_of(signature.parameters[i], argument);
    if (wanted == nullptr || !program.types.converts(argument, wanted)) return found;
    found.parameters[i] = wanted;
  }
  found.result = deduction.type_of(signature.result, nullptr);
  return found;
}

}  // namespace shadergen::tool::wgsl
