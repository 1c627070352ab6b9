#pragma once

#include <cstdint>
#include <spirv/unified1/spirv.hpp11>
#include <string_view>

#include "frontend/wgsl/ast/types.hpp"

namespace shadergen::tool::wgsl {

enum class TextureClass : uint8_t { sampled, depth, storage, external };

struct TextureKind {
  std::string_view name;
  TextureClass category;
  spv::Dim dim;
  bool arrayed = false;
  bool multisampled = false;

  constexpr bool is(TextureClass c) const { return category == c; }
  constexpr bool is_cube() const { return dim == spv::Dim::Cube; }
  constexpr uint32_t coordinates() const {
    return dim == spv::Dim::Dim1D ? 1 : dim == spv::Dim::Dim2D ? 2 : 3;
  }
  constexpr uint32_t dimensions() const { return is_cube() ? 2 : coordinates(); }
};

inline constexpr TextureKind kTextureKinds[] = {
    {"texture_1d", TextureClass::sampled, spv::Dim::Dim1D},
    {"texture_2d", TextureClass::sampled, spv::Dim::Dim2D},
    {"texture_2d_array", TextureClass::sampled, spv::Dim::Dim2D, true},
    {"texture_3d", TextureClass::sampled, spv::Dim::Dim3D},
    {"texture_cube", TextureClass::sampled, spv::Dim::Cube},
    {"texture_cube_array", TextureClass::sampled, spv::Dim::Cube, true},
    {"texture_multisampled_2d", TextureClass::sampled, spv::Dim::Dim2D, false, true},
    {"texture_depth_2d", TextureClass::depth, spv::Dim::Dim2D},
    {"texture_depth_2d_array", TextureClass::depth, spv::Dim::Dim2D, true},
    {"texture_depth_cube", TextureClass::depth, spv::Dim::Cube},
    {"texture_depth_cube_array", TextureClass::depth, spv::Dim::Cube, true},
    {"texture_depth_multisampled_2d", TextureClass::depth, spv::Dim::Dim2D, false, true},
    {"texture_storage_1d", TextureClass::storage, spv::Dim::Dim1D},
    {"texture_storage_2d", TextureClass::storage, spv::Dim::Dim2D},
    {"texture_storage_2d_array", TextureClass::storage, spv::Dim::Dim2D, true},
    {"texture_storage_3d", TextureClass::storage, spv::Dim::Dim3D},
    {"texture_external", TextureClass::external, spv::Dim::Dim2D},
};

struct TexelFormat {
  std::string_view name;
  Scalar channel;
  spv::ImageFormat spirv;
  bool extended = false;  // needs the capability StorageImageExtendedFormats
};

inline constexpr TexelFormat kTexelFormats[] = {
    {"rgba8unorm", Scalar::f32, spv::ImageFormat::Rgba8},
    {"rgba8snorm", Scalar::f32, spv::ImageFormat::Rgba8Snorm},
    {"rgba8uint", Scalar::u32, spv::ImageFormat::Rgba8ui},
    {"rgba8sint", Scalar::i32, spv::ImageFormat::Rgba8i},
    {"rgba16unorm", Scalar::f32, spv::ImageFormat::Rgba16, true},
    {"rgba16snorm", Scalar::f32, spv::ImageFormat::Rgba16Snorm, true},
    {"rgba16uint", Scalar::u32, spv::ImageFormat::Rgba16ui},
    {"rgba16sint", Scalar::i32, spv::ImageFormat::Rgba16i},
    {"rgba16float", Scalar::f32, spv::ImageFormat::Rgba16f},
    {"rgba32uint", Scalar::u32, spv::ImageFormat::Rgba32ui},
    {"rgba32sint", Scalar::i32, spv::ImageFormat::Rgba32i},
    {"rgba32float", Scalar::f32, spv::ImageFormat::Rgba32f},
    {"rg8unorm", Scalar::f32, spv::ImageFormat::Rg8, true},
    {"rg8snorm", Scalar::f32, spv::ImageFormat::Rg8Snorm, true},
    {"rg8uint", Scalar::u32, spv::ImageFormat::Rg8ui, true},
    {"rg8sint", Scalar::i32, spv::ImageFormat::Rg8i, true},
    {"rg16unorm", Scalar::f32, spv::ImageFormat::Rg16, true},
    {"rg16snorm", Scalar::f32, spv::ImageFormat::Rg16Snorm, true},
    {"rg16uint", Scalar::u32, spv::ImageFormat::Rg16ui, true},
    {"rg16sint", Scalar::i32, spv::ImageFormat::Rg16i, true},
    {"rg16float", Scalar::f32, spv::ImageFormat::Rg16f, true},
    {"rg32uint", Scalar::u32, spv::ImageFormat::Rg32ui, true},
    {"rg32sint", Scalar::i32, spv::ImageFormat::Rg32i, true},
    {"rg32float", Scalar::f32, spv::ImageFormat::Rg32f, true},
    {"r8unorm", Scalar::f32, spv::ImageFormat::R8, true},
    {"r8snorm", Scalar::f32, spv::ImageFormat::R8Snorm, true},
    {"r8uint", Scalar::u32, spv::ImageFormat::R8ui, true},
    {"r8sint", Scalar::i32, spv::ImageFormat::R8i, true},
    {"r16unorm", Scalar::f32, spv::ImageFormat::R16, true},
    {"r16snorm", Scalar::f32, spv::ImageFormat::R16Snorm, true},
    {"r16uint", Scalar::u32, spv::ImageFormat::R16ui, true},
    {"r16sint", Scalar::i32, spv::ImageFormat::R16i, true},
    {"r16float", Scalar::f32, spv::ImageFormat::R16f, true},
    {"r32uint", Scalar::u32, spv::ImageFormat::R32ui},
    {"r32sint", Scalar::i32, spv::ImageFormat::R32i},
    {"r32float", Scalar::f32, spv::ImageFormat::R32f},
    {"rgb10a2unorm", Scalar::f32, spv::ImageFormat::Rgb10A2, true},
    {"rgb10a2uint", Scalar::u32, spv::ImageFormat::Rgb10a2ui, true},
    {"rg11b10ufloat", Scalar::f32, spv::ImageFormat::R11fG11fB10f, true},
    {"bgra8unorm", Scalar::f32, spv::ImageFormat::Unknown},
};

}  // namespace shadergen::tool::wgsl
