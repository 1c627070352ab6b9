#include "frontend/wgsl/ast/builtins.hpp"

#include <algorithm>
#include <stdexcept>

#include "frontend/wgsl/ast/textures.hpp"

namespace shadergen::tool::wgsl {
namespace {

using spirv::GLSLstd450;
using spirv::Op;

struct Word {
  std::string_view text;
  Parameter parameter;
};

// The words that signatures are written in.
constexpr Word kSignatureWords[] = {
    {"S", {TypePattern::scalar}},
    {"T", {TypePattern::any}},
    {"V", {TypePattern::vector}},
    {"V3", {.role = TypePattern::vector, .width = 3}},
    {"V4", {.role = TypePattern::vector, .width = 4}},
    {"bool", {TypePattern::fixed, Scalar::boolean, 1}},
    {"i32", {TypePattern::fixed, Scalar::i32, 1}},
    {"u32", {TypePattern::fixed, Scalar::u32, 1}},
    {"f32", {TypePattern::fixed, Scalar::f32, 1}},
    {"vec2f", {TypePattern::fixed, Scalar::f32, 2}},
    {"vec4f", {TypePattern::fixed, Scalar::f32, 4}},
    {"vec4u", {TypePattern::fixed, Scalar::u32, 4}},
    {"matrix", {TypePattern::matrix}},
    {"square", {TypePattern::square}},
    {"condition", {TypePattern::condition}},
    {"exponent", {TypePattern::exponent}},
    {"atomic", {TypePattern::atomic}},
    {"runtime_array", {TypePattern::runtime_array}},
    {"buffer", {TypePattern::buffer}},
    {"bytes", {TypePattern::bytes}},
    {"workgroup", {TypePattern::workgroup}},
    {"frexp", {TypePattern::frexp}},
    {"modf", {TypePattern::modf}},
    {"exchange", {TypePattern::exchange}},
    {"lane", {TypePattern::lane}},
    {"const_lane", {TypePattern::const_lane}},
    {"quad_lane", {TypePattern::quad_lane}},
    {"delta", {TypePattern::delta}},
    {"texture", {TypePattern::texture}},
    {"sampler", {TypePattern::sampler}},
    {"comparison", {TypePattern::comparison}},
    {"coord", {TypePattern::coord}},
    {"gradient", {TypePattern::gradient}},
    {"texel", {TypePattern::texel}},
    {"layer", {TypePattern::layer}},
    {"level", {TypePattern::level}},
    {"sample", {TypePattern::sample}},
    {"component", {TypePattern::component}},
    {"lod", {TypePattern::lod}},
    {"bias", {TypePattern::bias}},
    {"reference", {TypePattern::reference}},
    {"offset", {TypePattern::offset}},
    {"size", {TypePattern::size}},
    {"colour", {TypePattern::colour}},
};

consteval Signature operator""_sig(const char* characters, size_t size) {
  Signature signature;
  bool after_arrow = false;
  for (std::string_view text{characters, size}; !text.empty();) {
    const std::string_view word = text.substr(0, text.find(' '));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    if (word == "->") {
      after_arrow = true;
      continue;
    }
    const Word* found = std::ranges::find(kSignatureWords, word, &Word::text);
    if (found == std::end(kSignatureWords)) throw std::logic_error("unknown word in a signature");
    (after_arrow ? signature.result : signature.parameters[signature.count++]) = found->parameter;
  }
  return signature;
}

constexpr uint32_t bit(Scalar scalar) { return 1U << static_cast<uint32_t>(scalar); }
constexpr uint32_t kI32 = bit(Scalar::i32);
constexpr uint32_t kU32 = bit(Scalar::u32);
constexpr uint32_t kF32 = bit(Scalar::f32);
constexpr uint32_t kBool = bit(Scalar::boolean);
constexpr uint32_t kInts = kI32 | kU32;
constexpr uint32_t kFloats = bit(Scalar::abstract_float) | kF32 | bit(Scalar::f16);
constexpr uint32_t kNumbers = bit(Scalar::abstract_int) | kInts | kFloats;
constexpr uint32_t kTexels = kInts | kF32;

template <typename Code>
constexpr BuiltinOpcodes by_kind(Code real, Code sint, Code uint) {
  return {static_cast<uint16_t>(real), static_cast<uint16_t>(sint), static_cast<uint16_t>(uint),
          std::is_same_v<Code, GLSLstd450>};
}
template <typename Code, typename Operand = int>
constexpr BuiltinOpcodes as(Code code, Operand operand = 0) {
  BuiltinOpcodes instruction = by_kind(code, code, code);
  instruction.operand = static_cast<uint16_t>(operand);
  return instruction;
}
constexpr BuiltinOpcodes kGroupAdd =
    by_kind(Op::OpGroupNonUniformFAdd, Op::OpGroupNonUniformIAdd, Op::OpGroupNonUniformIAdd);
constexpr BuiltinOpcodes kGroupMul =
    by_kind(Op::OpGroupNonUniformFMul, Op::OpGroupNonUniformIMul, Op::OpGroupNonUniformIMul);
constexpr BuiltinOpcodes kNone;  // where the lowering picks the instructions
using Memory = spirv::MemorySemantics;

template <typename Test>
constexpr uint32_t textures_where(Test test) {
  uint32_t mask = 0;
  for (uint32_t i = 0; i < std::size(kTextureKinds); ++i)
    mask |= test(kTextureKinds[i]) ? 1U << i : 0;
  return mask;
}
constexpr uint32_t textures_of(TextureClass category) {
  return textures_where([=](const TextureKind& t) { return t.is(category) && !t.multisampled; });
}
constexpr uint32_t textures_in(spirv::Dim dim) {
  return textures_where([=](const TextureKind& t) { return t.dim == dim; });
}
constexpr uint32_t kSampled = textures_of(TextureClass::sampled);
constexpr uint32_t kDepth = textures_of(TextureClass::depth);
constexpr uint32_t kStorage = textures_of(TextureClass::storage);
constexpr uint32_t kExternal = textures_of(TextureClass::external);
constexpr uint32_t kMultisampled = textures_where([](const auto& t) { return t.multisampled; });
constexpr uint32_t kArrayed = textures_where([](const auto& t) { return t.arrayed; });
constexpr uint32_t k1D = textures_in(spirv::Dim::Dim1D);
constexpr uint32_t k2D = textures_in(spirv::Dim::Dim2D);
constexpr uint32_t kCube = textures_in(spirv::Dim::Cube);

constexpr Overload kOverloads[] = {
    // Logic, bits and arrays.
    {"all", Fn::all, "T -> bool"_sig, kBool, as(Op::OpAll)},
    {"any", Fn::any, "T -> bool"_sig, kBool, as(Op::OpAny)},
    {"select", Fn::select, "T T bool -> T"_sig, kNumbers | kBool},
    {"select", Fn::select, "V V condition -> V"_sig, kNumbers | kBool},
    {"bitcast", Fn::bitcast, ""_sig, 0},
    {"arrayLength", Fn::array_length, "runtime_array -> u32"_sig, 0},
    {"bufferLength", Fn::buffer_length, "buffer -> u32"_sig, 0},
    {"bufferView", Fn::buffer_view, "buffer bytes"_sig, 0},
    {"bufferArrayView", Fn::buffer_view, "buffer bytes bytes"_sig, 0},
    {"countLeadingZeros", Fn::count_leading_zeros, "T -> T"_sig, kInts, as(GLSLstd450::FindUMsb)},
    {"countOneBits", Fn::count_one_bits, "T -> T"_sig, kInts, as(Op::OpBitCount)},
    {"countTrailingZeros", Fn::count_trailing_zeros, "T -> T"_sig, kInts, as(GLSLstd450::FindILsb)},
    {"firstLeadingBit", Fn::first_leading_bit, "T -> T"_sig, kInts,
     by_kind(GLSLstd450::Bad, GLSLstd450::FindSMsb, GLSLstd450::FindUMsb)},
    {"firstTrailingBit", Fn::first_trailing_bit, "T -> T"_sig, kInts, as(GLSLstd450::FindILsb)},
    {"reverseBits", Fn::reverse_bits, "T -> T"_sig, kInts, as(Op::OpBitReverse)},
    {"extractBits", Fn::extract_bits, "T u32 u32 -> T"_sig, kInts,
     by_kind(Op::OpNop, Op::OpBitFieldSExtract, Op::OpBitFieldUExtract)},
    {"insertBits", Fn::insert_bits, "T T u32 u32 -> T"_sig, kInts, as(Op::OpBitFieldInsert)},
    // Numbers.
    {"abs", Fn::abs, "T -> T"_sig, kNumbers,
     by_kind(GLSLstd450::FAbs, GLSLstd450::SAbs, GLSLstd450::Bad)},
    {"sign", Fn::sign, "T -> T"_sig, kNumbers & ~kU32,
     by_kind(GLSLstd450::FSign, GLSLstd450::SSign, GLSLstd450::Bad)},
    {"max", Fn::max, "T T -> T"_sig, kNumbers},
    {"min", Fn::min, "T T -> T"_sig, kNumbers},
    {"clamp", Fn::clamp, "T T T -> T"_sig, kNumbers},
    {"saturate", Fn::saturate, "T -> T"_sig, kFloats},
    {"acos", Fn::acos, "T -> T"_sig, kFloats, as(GLSLstd450::Acos)},
    {"acosh", Fn::acosh, "T -> T"_sig, kFloats, as(GLSLstd450::Acosh)},
    {"asin", Fn::asin, "T -> T"_sig, kFloats, as(GLSLstd450::Asin)},
    {"asinh", Fn::asinh, "T -> T"_sig, kFloats, as(GLSLstd450::Asinh)},
    {"atan", Fn::atan, "T -> T"_sig, kFloats, as(GLSLstd450::Atan)},
    {"atanh", Fn::atanh, "T -> T"_sig, kFloats, as(GLSLstd450::Atanh)},
    {"ceil", Fn::ceil, "T -> T"_sig, kFloats, as(GLSLstd450::Ceil)},
    {"cos", Fn::cos, "T -> T"_sig, kFloats, as(GLSLstd450::Cos)},
    {"cosh", Fn::cosh, "T -> T"_sig, kFloats, as(GLSLstd450::Cosh)},
    {"degrees", Fn::degrees, "T -> T"_sig, kFloats, as(GLSLstd450::Degrees)},
    {"exp", Fn::exp, "T -> T"_sig, kFloats, as(GLSLstd450::Exp)},
    {"exp2", Fn::exp2, "T -> T"_sig, kFloats, as(GLSLstd450::Exp2)},
    {"floor", Fn::floor, "T -> T"_sig, kFloats, as(GLSLstd450::Floor)},
    {"fract", Fn::fract, "T -> T"_sig, kFloats, as(GLSLstd450::Fract)},
    {"inverseSqrt", Fn::inverse_sqrt, "T -> T"_sig, kFloats, as(GLSLstd450::InverseSqrt)},
    {"log", Fn::log, "T -> T"_sig, kFloats, as(GLSLstd450::Log)},
    {"log2", Fn::log2, "T -> T"_sig, kFloats, as(GLSLstd450::Log2)},
    {"radians", Fn::radians, "T -> T"_sig, kFloats, as(GLSLstd450::Radians)},
    {"round", Fn::round, "T -> T"_sig, kFloats, as(GLSLstd450::RoundEven)},
    {"sin", Fn::sin, "T -> T"_sig, kFloats, as(GLSLstd450::Sin)},
    {"sinh", Fn::sinh, "T -> T"_sig, kFloats, as(GLSLstd450::Sinh)},
    {"sqrt", Fn::sqrt, "T -> T"_sig, kFloats, as(GLSLstd450::Sqrt)},
    {"tan", Fn::tan, "T -> T"_sig, kFloats, as(GLSLstd450::Tan)},
    {"tanh", Fn::tanh, "T -> T"_sig, kFloats, as(GLSLstd450::Tanh)},
    {"trunc", Fn::trunc, "T -> T"_sig, kFloats, as(GLSLstd450::Trunc)},
    {"atan2", Fn::atan2, "T T -> T"_sig, kFloats, as(GLSLstd450::Atan2)},
    {"pow", Fn::pow, "T T -> T"_sig, kFloats, as(GLSLstd450::Pow)},
    {"step", Fn::step, "T T -> T"_sig, kFloats, as(GLSLstd450::Step)},
    {"fma", Fn::fma, "T T T -> T"_sig, kFloats, as(GLSLstd450::Fma)},
    {"mix", Fn::mix, "T T T -> T"_sig, kFloats, as(GLSLstd450::FMix)},
    {"mix", Fn::mix, "V V S -> V"_sig, kFloats, as(GLSLstd450::FMix)},
    {"smoothstep", Fn::smoothstep, "T T T -> T"_sig, kFloats},
    {"frexp", Fn::frexp, "T -> frexp"_sig, kFloats, as(GLSLstd450::FrexpStruct)},
    {"modf", Fn::modf, "T -> modf"_sig, kFloats, as(GLSLstd450::ModfStruct)},
    {"ldexp", Fn::ldexp, "T exponent -> T"_sig, kFloats, as(GLSLstd450::Ldexp)},
    {"quantizeToF16", Fn::quantize, "T -> T"_sig, kF32, as(Op::OpQuantizeToF16)},
    // Vectors and matrices.
    {"dot", Fn::dot, "V V -> S"_sig, kNumbers, as(Op::OpDot)},
    {"cross", Fn::cross, "V3 V3 -> V3"_sig, kFloats, as(GLSLstd450::Cross)},
    {"length", Fn::length, "T -> S"_sig, kFloats, as(GLSLstd450::Length)},
    {"distance", Fn::distance, "T T -> S"_sig, kFloats, as(GLSLstd450::Distance)},
    {"normalize", Fn::normalize, "V -> V"_sig, kFloats, as(GLSLstd450::Normalize)},
    {"faceForward", Fn::face_forward, "V V V -> V"_sig, kFloats, as(GLSLstd450::FaceForward)},
    {"reflect", Fn::reflect, "V V -> V"_sig, kFloats, as(GLSLstd450::Reflect)},
    {"refract", Fn::refract, "V V S -> V"_sig, kFloats, as(GLSLstd450::Refract)},
    {"determinant", Fn::determinant, "square -> S"_sig, kFloats, as(GLSLstd450::Determinant)},
    {"transpose", Fn::transpose, "matrix -> matrix"_sig, kFloats, as(Op::OpTranspose)},
    // Packing.
    {"dot4I8Packed", Fn::dot_packed, "u32 u32 -> i32"_sig, 0},
    {"dot4U8Packed", Fn::dot_packed, "u32 u32 -> u32"_sig, 0},
    {"pack4x8snorm", Fn::pack_snorm, "vec4f -> u32"_sig, 0, as(GLSLstd450::PackSnorm4x8)},
    {"pack4x8unorm", Fn::pack_unorm, "vec4f -> u32"_sig, 0, as(GLSLstd450::PackUnorm4x8)},
    {"pack2x16snorm", Fn::pack_snorm, "vec2f -> u32"_sig, 0, as(GLSLstd450::PackSnorm2x16)},
    {"pack2x16unorm", Fn::pack_unorm, "vec2f -> u32"_sig, 0, as(GLSLstd450::PackUnorm2x16)},
    {"pack2x16float", Fn::pack_half, "vec2f -> u32"_sig, 0, as(GLSLstd450::PackHalf2x16)},
    {"unpack4x8snorm", Fn::unpack_snorm, "u32 -> vec4f"_sig, 0, as(GLSLstd450::UnpackSnorm4x8)},
    {"unpack4x8unorm", Fn::unpack_unorm, "u32 -> vec4f"_sig, 0, as(GLSLstd450::UnpackUnorm4x8)},
    {"unpack2x16snorm", Fn::unpack_snorm, "u32 -> vec2f"_sig, 0, as(GLSLstd450::UnpackSnorm2x16)},
    {"unpack2x16unorm", Fn::unpack_unorm, "u32 -> vec2f"_sig, 0, as(GLSLstd450::UnpackUnorm2x16)},
    {"unpack2x16float", Fn::unpack_half, "u32 -> vec2f"_sig, 0, as(GLSLstd450::UnpackHalf2x16)},
    {"pack4xI8", Fn::pack_bytes, "V4 -> u32"_sig, kI32},
    {"pack4xI8Clamp", Fn::pack_bytes_clamped, "V4 -> u32"_sig, kI32},
    {"unpack4xI8", Fn::unpack_bytes, "u32 -> V4"_sig, kI32},
    {"pack4xU8", Fn::pack_bytes, "V4 -> u32"_sig, kU32},
    {"pack4xU8Clamp", Fn::pack_bytes_clamped, "V4 -> u32"_sig, kU32},
    {"unpack4xU8", Fn::unpack_bytes, "u32 -> V4"_sig, kU32},
    // Atomics and barriers.
    {"atomicLoad", Fn::atomic_load, "atomic -> S"_sig, kInts, as(Op::OpAtomicLoad)},
    {"atomicStore", Fn::atomic_store, "atomic S"_sig, kInts, as(Op::OpAtomicStore)},
    {"atomicAdd", Fn::atomic_update, "atomic S -> S"_sig, kInts, as(Op::OpAtomicIAdd)},
    {"atomicSub", Fn::atomic_update, "atomic S -> S"_sig, kInts, as(Op::OpAtomicISub)},
    {"atomicMax", Fn::atomic_update, "atomic S -> S"_sig, kInts,
     by_kind(Op::OpNop, Op::OpAtomicSMax, Op::OpAtomicUMax)},
    {"atomicMin", Fn::atomic_update, "atomic S -> S"_sig, kInts,
     by_kind(Op::OpNop, Op::OpAtomicSMin, Op::OpAtomicUMin)},
    {"atomicAnd", Fn::atomic_update, "atomic S -> S"_sig, kInts, as(Op::OpAtomicAnd)},
    {"atomicOr", Fn::atomic_update, "atomic S -> S"_sig, kInts, as(Op::OpAtomicOr)},
    {"atomicXor", Fn::atomic_update, "atomic S -> S"_sig, kInts, as(Op::OpAtomicXor)},
    {"atomicExchange", Fn::atomic_update, "atomic S -> S"_sig, kInts, as(Op::OpAtomicExchange)},
    {"atomicCompareExchangeWeak", Fn::atomic_compare, "atomic S S -> exchange"_sig, kInts,
     as(Op::OpAtomicCompareExchange)},
    {"storageBarrier", Fn::barrier, ""_sig, 0, as(Op::OpControlBarrier, Memory::UniformMemory)},
    {"textureBarrier", Fn::barrier, ""_sig, 0, as(Op::OpControlBarrier, Memory::ImageMemory)},
    {"workgroupBarrier", Fn::barrier, ""_sig, 0, as(Op::OpControlBarrier, Memory::WorkgroupMemory)},
    {"workgroupUniformLoad", Fn::uniform_load, "workgroup -> workgroup"_sig, 0},
    // Subgroups and quads.
    {"subgroupAdd", Fn::subgroup_reduce, "T -> T"_sig, kNumbers, kGroupAdd},
    {"subgroupMul", Fn::subgroup_reduce, "T -> T"_sig, kNumbers, kGroupMul},
    {"subgroupInclusiveAdd", Fn::subgroup_inclusive, "T -> T"_sig, kNumbers, kGroupAdd},
    {"subgroupInclusiveMul", Fn::subgroup_inclusive, "T -> T"_sig, kNumbers, kGroupMul},
    {"subgroupExclusiveAdd", Fn::subgroup_exclusive, "T -> T"_sig, kNumbers, kGroupAdd},
    {"subgroupExclusiveMul", Fn::subgroup_exclusive, "T -> T"_sig, kNumbers, kGroupMul},
    {"subgroupMax", Fn::subgroup_reduce, "T -> T"_sig, kNumbers,
     by_kind(Op::OpGroupNonUniformFMax, Op::OpGroupNonUniformSMax, Op::OpGroupNonUniformUMax)},
    {"subgroupMin", Fn::subgroup_reduce, "T -> T"_sig, kNumbers,
     by_kind(Op::OpGroupNonUniformFMin, Op::OpGroupNonUniformSMin, Op::OpGroupNonUniformUMin)},
    {"subgroupAnd", Fn::subgroup_reduce, "T -> T"_sig, kInts, as(Op::OpGroupNonUniformBitwiseAnd)},
    {"subgroupOr", Fn::subgroup_reduce, "T -> T"_sig, kInts, as(Op::OpGroupNonUniformBitwiseOr)},
    {"subgroupXor", Fn::subgroup_reduce, "T -> T"_sig, kInts, as(Op::OpGroupNonUniformBitwiseXor)},
    {"subgroupAll", Fn::subgroup_agree, "bool -> bool"_sig, 0, as(Op::OpGroupNonUniformAll)},
    {"subgroupAny", Fn::subgroup_agree, "bool -> bool"_sig, 0, as(Op::OpGroupNonUniformAny)},
    {"subgroupBallot", Fn::subgroup_agree, "bool -> vec4u"_sig, 0, as(Op::OpGroupNonUniformBallot)},
    {"subgroupBroadcast", Fn::subgroup_agree, "T const_lane -> T"_sig, kNumbers,
     as(Op::OpGroupNonUniformBroadcast)},
    {"subgroupBroadcastFirst", Fn::subgroup_agree, "T -> T"_sig, kNumbers,
     as(Op::OpGroupNonUniformBroadcastFirst)},
    {"subgroupElect", Fn::subgroup_exchange, "-> bool"_sig, 0, as(Op::OpGroupNonUniformElect)},
    {"subgroupShuffle", Fn::subgroup_exchange, "T lane -> T"_sig, kNumbers,
     as(Op::OpGroupNonUniformShuffle)},
    {"subgroupShuffleDown", Fn::subgroup_exchange, "T delta -> T"_sig, kNumbers,
     as(Op::OpGroupNonUniformShuffleDown)},
    {"subgroupShuffleUp", Fn::subgroup_exchange, "T delta -> T"_sig, kNumbers,
     as(Op::OpGroupNonUniformShuffleUp)},
    {"subgroupShuffleXor", Fn::subgroup_exchange, "T delta -> T"_sig, kNumbers,
     as(Op::OpGroupNonUniformShuffleXor)},
    {"quadBroadcast", Fn::subgroup_exchange, "T quad_lane -> T"_sig, kNumbers,
     as(Op::OpGroupNonUniformQuadBroadcast)},
    {"quadSwapX", Fn::quad_swap, "T -> T"_sig, kNumbers, as(Op::OpGroupNonUniformQuadSwap, 0)},
    {"quadSwapY", Fn::quad_swap, "T -> T"_sig, kNumbers, as(Op::OpGroupNonUniformQuadSwap, 1)},
    {"quadSwapDiagonal", Fn::quad_swap, "T -> T"_sig, kNumbers,
     as(Op::OpGroupNonUniformQuadSwap, 2)},
    // Textures.
    {"textureDimensions", Fn::texture_size, "texture -> size"_sig, kTexels, kNone, ~0U},
    {"textureDimensions", Fn::texture_size, "texture level -> size"_sig, kTexels, kNone,
     kSampled | kDepth},
    {"textureNumLayers", Fn::texture_layers, "texture -> u32"_sig, kTexels, kNone, kArrayed},
    {"textureNumLevels", Fn::texture_query, "texture -> u32"_sig, kTexels,
     as(Op::OpImageQueryLevels), kSampled | kDepth},
    {"textureNumSamples", Fn::texture_query, "texture -> u32"_sig, kTexels,
     as(Op::OpImageQuerySamples), kMultisampled},
    {"textureLoad", Fn::texture_load, "texture texel layer level -> colour"_sig, kTexels, kNone,
     (kSampled | kDepth) & ~kCube},
    {"textureLoad", Fn::texture_load, "texture texel sample -> colour"_sig, kTexels, kNone,
     kMultisampled},
    {"textureLoad", Fn::texture_load, "texture texel layer -> colour"_sig, kTexels, kNone,
     kStorage | kExternal},
    {"textureStore", Fn::texture_store, "texture texel layer V4"_sig, kTexels, kNone, kStorage},
    {"textureGather", Fn::texture_sample, "component texture sampler coord layer offset -> V4"_sig,
     kTexels, as(Op::OpImageGather), kSampled&(k2D | kCube)},
    {"textureGather", Fn::texture_sample, "texture sampler coord layer offset -> V4"_sig, kF32,
     as(Op::OpImageGather), kDepth},
    {"textureGatherCompare", Fn::texture_sample,
     "texture comparison coord layer reference offset -> V4"_sig, kF32, as(Op::OpImageDrefGather),
     kDepth},
    {"textureSampleCompareLevel", Fn::texture_sample,
     "texture comparison coord layer reference offset -> colour"_sig, kF32,
     as(Op::OpImageSampleDrefExplicitLod), kDepth},
    {"textureSampleGrad", Fn::texture_sample,
     "texture sampler coord layer gradient gradient offset -> colour"_sig, kF32,
     as(Op::OpImageSampleExplicitLod), kSampled & ~k1D},
    {"textureSampleLevel", Fn::texture_sample,
     "texture sampler coord layer lod offset -> colour"_sig, kF32, as(Op::OpImageSampleExplicitLod),
     kSampled},
    {"textureSampleLevel", Fn::texture_sample,
     "texture sampler coord layer level offset -> colour"_sig, kF32,
     as(Op::OpImageSampleExplicitLod), kDepth},
    {"textureSampleBaseClampToEdge", Fn::texture_sample_clamped,
     "texture sampler coord -> colour"_sig, kF32, as(Op::OpImageSampleExplicitLod),
     (kSampled & k2D & ~kArrayed) | kExternal},
    // For fragment shaders alone.
    {"textureSample", Fn::texture_sample_implicit,
     "texture sampler coord layer offset -> colour"_sig, kF32, as(Op::OpImageSampleImplicitLod),
     kSampled | kDepth},
    {"textureSampleBias", Fn::texture_sample_implicit,
     "texture sampler coord layer bias offset -> colour"_sig, kF32,
     as(Op::OpImageSampleImplicitLod), kSampled & ~k1D},
    {"textureSampleCompare", Fn::texture_sample_implicit,
     "texture comparison coord layer reference offset -> colour"_sig, kF32,
     as(Op::OpImageSampleDrefImplicitLod), kDepth},
    {"dpdx", Fn::derivative, "T -> T"_sig, kF32, as(Op::OpDPdx)},
    {"dpdxCoarse", Fn::derivative, "T -> T"_sig, kF32, as(Op::OpDPdxCoarse)},
    {"dpdxFine", Fn::derivative, "T -> T"_sig, kF32, as(Op::OpDPdxFine)},
    {"dpdy", Fn::derivative, "T -> T"_sig, kF32, as(Op::OpDPdy)},
    {"dpdyCoarse", Fn::derivative, "T -> T"_sig, kF32, as(Op::OpDPdyCoarse)},
    {"dpdyFine", Fn::derivative, "T -> T"_sig, kF32, as(Op::OpDPdyFine)},
    {"fwidth", Fn::derivative, "T -> T"_sig, kF32, as(Op::OpFwidth)},
    {"fwidthCoarse", Fn::derivative, "T -> T"_sig, kF32, as(Op::OpFwidthCoarse)},
    {"fwidthFine", Fn::derivative, "T -> T"_sig, kF32, as(Op::OpFwidthFine)},
};

constexpr uint8_t kComputeIn = BuiltinValue::use(Stage::compute, false);
constexpr uint8_t kVertexIn = BuiltinValue::use(Stage::vertex, false);
constexpr uint8_t kVertexOut = BuiltinValue::use(Stage::vertex, true);
constexpr uint8_t kFragmentIn = BuiltinValue::use(Stage::fragment, false);
constexpr uint8_t kFragmentOut = BuiltinValue::use(Stage::fragment, true);
using Uniform = BuiltinValue::Uniform;
using spirv::BuiltIn;

// The two linear indices name the vector that they are computed from.
constexpr BuiltinValue kBuiltinValues[] = {
    {"local_invocation_id", kComputeIn, Scalar::u32, 3, BuiltIn::LocalInvocationId},
    {"local_invocation_index", kComputeIn, Scalar::u32, 1, BuiltIn::LocalInvocationIndex},
    {"global_invocation_id", kComputeIn, Scalar::u32, 3, BuiltIn::GlobalInvocationId},
    {"global_invocation_index", kComputeIn, Scalar::u32, 1, BuiltIn::GlobalInvocationId},
    {"workgroup_id", kComputeIn, Scalar::u32, 3, BuiltIn::WorkgroupId, Uniform::always},
    {"workgroup_index", kComputeIn, Scalar::u32, 1, BuiltIn::WorkgroupId, Uniform::always},
    {"num_workgroups", kComputeIn, Scalar::u32, 3, BuiltIn::NumWorkgroups, Uniform::always},
    {"subgroup_invocation_id", kComputeIn | kFragmentIn, Scalar::u32, 1,
     BuiltIn::SubgroupLocalInvocationId, Uniform::never, &Extensions::subgroups},
    {"subgroup_size", kComputeIn | kFragmentIn, Scalar::u32, 1, BuiltIn::SubgroupSize,
     Uniform::always, &Extensions::subgroups},
    {"subgroup_id", kComputeIn, Scalar::u32, 1, BuiltIn::SubgroupId, Uniform::in_subgroup,
     &Extensions::subgroups},
    {"num_subgroups", kComputeIn, Scalar::u32, 1, BuiltIn::NumSubgroups, Uniform::always,
     &Extensions::subgroups},
    {"vertex_index", kVertexIn, Scalar::u32, 1, BuiltIn::VertexIndex},
    {"instance_index", kVertexIn, Scalar::u32, 1, BuiltIn::InstanceIndex},
    {"position", kVertexOut | kFragmentIn, Scalar::f32, 4, BuiltIn::Position},
    {"clip_distances", kVertexOut, Scalar::f32, 0, BuiltIn::ClipDistance, Uniform::never,
     &Extensions::clip_distances},
    {"front_facing", kFragmentIn, Scalar::boolean, 1, BuiltIn::FrontFacing},
    {"frag_depth", kFragmentOut, Scalar::f32, 1, BuiltIn::FragDepth},
    {"primitive_index", kFragmentIn, Scalar::u32, 1, BuiltIn::PrimitiveId, Uniform::never,
     &Extensions::primitive_index},
    {"sample_index", kFragmentIn, Scalar::u32, 1, BuiltIn::SampleId},
    {"sample_mask", kFragmentIn | kFragmentOut, Scalar::u32, 1, BuiltIn::SampleMask},
};

}  // namespace

std::span<const Overload> overloads() { return kOverloads; }
std::span<const BuiltinValue> builtin_values() { return kBuiltinValues; }

const BuiltinValue& builtin_value(std::string_view name) {
  return *std::ranges::find(kBuiltinValues, name, &BuiltinValue::name);
}

}  // namespace shadergen::tool::wgsl
