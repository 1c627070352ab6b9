#pragma once

#include <cstdint>
#include <string_view>

#include "frontend/wgsl/ast/types.hpp"
#include "spirv/grammar.hpp"

namespace shadergen::tool::wgsl {

enum class TextureClass : uint8_t { sampled, depth, storage, external };

struct TextureKind {
  std::string_view name;
  TextureClass category;
  spirv::Dim dim;
  bool arrayed = false;
  bool multisampled = false;

  constexpr bool is(TextureClass c) const { return category == c; }
  constexpr bool is_cube() const { return dim == spirv::Dim::Cube; }
  constexpr uint32_t coordinates() const {
    return dim == spirv::Dim::Dim1D ? 1 : dim == spirv::Dim::Dim2D ? 2 : 3;
  }
  constexpr uint32_t dimensions() const { return is_cube() ? 2 : coordinates(); }
};

inline constexpr TextureKind kTextureKinds[] = {
    {"texture_1d", TextureClass::sampled, spirv::Dim::Dim1D},
    {"texture_2d", TextureClass::sampled, spirv::Dim::Dim2D},
    {"texture_2d_array", TextureClass::sampled, spirv::Dim::Dim2D, true},
    {"texture_3d", TextureClass::sampled, spirv::Dim::Dim3D},
    {"texture_cube", TextureClass::sampled, spirv::Dim::Cube},
    {"texture_cube_array", TextureClass::sampled, spirv::Dim::Cube, true},
    {"texture_multisampled_2d", TextureClass::sampled, spirv::Dim::Dim2D, false, true},
    {"texture_depth_2d", TextureClass::depth, spirv::Dim::Dim2D},
    {"texture_depth_2d_array", TextureClass::depth, spirv::Dim::Dim2D, true},
    {"texture_depth_cube", TextureClass::depth, spirv::Dim::Cube},
    {"texture_depth_cube_array", TextureClass::depth, spirv::Dim::Cube, true},
    {"texture_depth_multisampled_2d", TextureClass::depth, spirv::Dim::Dim2D, false, true},
    {"texture_storage_1d", TextureClass::storage, spirv::Dim::Dim1D},
    {"texture_storage_2d", TextureClass::storage, spirv::Dim::Dim2D},
    {"texture_storage_2d_array", TextureClass::storage, spirv::Dim::Dim2D, true},
    {"texture_storage_3d", TextureClass::storage, spirv::Dim::Dim3D},
    {"texture_external", TextureClass::external, spirv::Dim::Dim2D},
};

struct TexelFormat {
  std::string_view name;
  Scalar channel;
  spirv::ImageFormat spirv;
  bool extended = false;  // needs the capability StorageImageExtendedFormats
};

inline constexpr TexelFormat kTexelFormats[] = {
    {"rgba8unorm", Scalar::f32, spirv::ImageFormat::Rgba8},
    {"rgba8snorm", Scalar::f32, spirv::ImageFormat::Rgba8Snorm},
    {"rgba8uint", Scalar::u32, spirv::ImageFormat::Rgba8ui},
    {"rgba8sint", Scalar::i32, spirv::ImageFormat::Rgba8i},
    {"rgba16unorm", Scalar::f32, spirv::ImageFormat::Rgba16, true},
    {"rgba16snorm", Scalar::f32, spirv::ImageFormat::Rgba16Snorm, true},
    {"rgba16uint", Scalar::u32, spirv::ImageFormat::Rgba16ui},
    {"rgba16sint", Scalar::i32, spirv::ImageFormat::Rgba16i},
    {"rgba16float", Scalar::f32, spirv::ImageFormat::Rgba16f},
    {"rgba32uint", Scalar::u32, spirv::ImageFormat::Rgba32ui},
    {"rgba32sint", Scalar::i32, spirv::ImageFormat::Rgba32i},
    {"rgba32float", Scalar::f32, spirv::ImageFormat::Rgba32f},
    {"rg8unorm", Scalar::f32, spirv::ImageFormat::Rg8, true},
    {"rg8snorm", Scalar::f32, spirv::ImageFormat::Rg8Snorm, true},
    {"rg8uint", Scalar::u32, spirv::ImageFormat::Rg8ui, true},
    {"rg8sint", Scalar::i32, spirv::ImageFormat::Rg8i, true},
    {"rg16unorm", Scalar::f32, spirv::ImageFormat::Rg16, true},
    {"rg16snorm", Scalar::f32, spirv::ImageFormat::Rg16Snorm, true},
    {"rg16uint", Scalar::u32, spirv::ImageFormat::Rg16ui, true},
    {"rg16sint", Scalar::i32, spirv::ImageFormat::Rg16i, true},
    {"rg16float", Scalar::f32, spirv::ImageFormat::Rg16f, true},
    {"rg32uint", Scalar::u32, spirv::ImageFormat::Rg32ui, true},
    {"rg32sint", Scalar::i32, spirv::ImageFormat::Rg32i, true},
    {"rg32float", Scalar::f32, spirv::ImageFormat::Rg32f, true},
    {"r8unorm", Scalar::f32, spirv::ImageFormat::R8, true},
    {"r8snorm", Scalar::f32, spirv::ImageFormat::R8Snorm, true},
    {"r8uint", Scalar::u32, spirv::ImageFormat::R8ui, true},
    {"r8sint", Scalar::i32, spirv::ImageFormat::R8i, true},
    {"r16unorm", Scalar::f32, spirv::ImageFormat::R16, true},
    {"r16snorm", Scalar::f32, spirv::ImageFormat::R16Snorm, true},
    {"r16uint", Scalar::u32, spirv::ImageFormat::R16ui, true},
    {"r16sint", Scalar::i32, spirv::ImageFormat::R16i, true},
    {"r16float", Scalar::f32, spirv::ImageFormat::R16f, true},
    {"r32uint", Scalar::u32, spirv::ImageFormat::R32ui},
    {"r32sint", Scalar::i32, spirv::ImageFormat::R32i},
    {"r32float", Scalar::f32, spirv::ImageFormat::R32f},
    {"rgb10a2unorm", Scalar::f32, spirv::ImageFormat::Rgb10A2, true},
    {"rgb10a2uint", Scalar::u32, spirv::ImageFormat::Rgb10a2ui, true},
    {"rg11b10ufloat", Scalar::f32, spirv::ImageFormat::R11fG11fB10f, true},
    {"bgra8unorm", Scalar::f32, spirv::ImageFormat::Unknown},
};

}  // namespace shadergen::tool::wgsl
