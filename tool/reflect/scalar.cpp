#include "reflect/scalar.hpp"

namespace shadergen::tool::reflection {

Scalar scalar_of(const spirv::Module& module, spirv::Id type) {
  const spirv::Instruction definition = module[type];
  if (const auto vector = definition.as<spirv::OpTypeVector>()) {
    return scalar_of(module, vector.component_type());
  }
  if (const auto integer = definition.as<spirv::OpTypeInt>()) {
    return find_scalar(integer.signedness() != 0 ? 'i' : 'u', integer.width() / 8);
  }
  if (const auto real = definition.as<spirv::OpTypeFloat>()) {
    if (!has_encoding(real)) return find_scalar('f', real.width() / 8);
    const spirv::FPEncoding encoding = real.floating_point_encoding();
    if (encoding == spirv::FPEncoding::BFloat16KHR) return Scalar::bf16;
    return encoding == spirv::FPEncoding::Float8E4M3EXT ? Scalar::e4m3 : Scalar::e5m2;
  }
  return definition.op() == spirv::Op::OpTypeBool ? Scalar::boolean : Scalar::none;
}

}  // namespace shadergen::tool::reflection
