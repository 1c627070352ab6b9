#include "reflect/resources.hpp"

#include <algorithm>
#include <spirv_cross/spirv_cross.hpp>

#include "base/diagnostic.hpp"
#include "reflect/member_use.hpp"
#include "reflect/resource_module.hpp"
#include "reflect/scalar.hpp"

namespace shadergen::tool::reflection {
namespace {

using spirv_cross::SPIRType;

// A struct that holds another twice, thirty deep, would otherwise take all memory.
constexpr size_t kMaxFields = 1 << 16;

Field repeated(Shape shape, Field part, uint32_t count, uint32_t stride) {
  if (count > INT32_MAX) fail(Location{}, "an array in a block has a negative length by default");
  if (uint64_t{count} * stride > UINT32_MAX) fail(Location{}, "a block is larger than 4 GiB");
  Field field{.shape = shape,
              .scalar = part.scalar,
              .size = count * stride,
              .count = count,
              .stride = stride};
  field.parts.push_back(std::move(part));
  return field;
}

ImageShape image_shape_of(const SPIRType::ImageType& image) {
  if (image.ms) return ImageShape::other;
  switch (image.dim) {
    case spv::Dim1D:
      return image.arrayed ? ImageShape::d1_array : ImageShape::d1;
    case spv::Dim3D:
      return ImageShape::d3;
    case spv::DimCube:
      return image.arrayed ? ImageShape::cube_array : ImageShape::cube;
    default:
      return image.arrayed ? ImageShape::d2_array : ImageShape::d2;
  }
}

class ResourceReader {
 public:
  ResourceReader(const spirv::Module& module, StepBuilder& sizes)
      : module_(module), sizes_(sizes), use_(module), cross_(resource_module(module, sizes)) {}

  Resources read() {
    const spirv_cross::ShaderResources all = cross_.get_shader_resources();
    Resources found;
    const std::pair<const spirv_cross::SmallVector<spirv_cross::Resource>*, BindingKind> kinds[] = {
        {&all.uniform_buffers, BindingKind::uniform_buffer},
        {&all.storage_buffers, BindingKind::storage_buffer},
        {&all.storage_images, BindingKind::storage_image},
        {&all.sampled_images, BindingKind::combined_image_sampler},
        {&all.separate_images, BindingKind::sampled_image},
        {&all.separate_samplers, BindingKind::sampler},
        {&all.subpass_inputs, BindingKind::input_attachment},
        {&all.acceleration_structures, BindingKind::acceleration_structure}};
    for (const auto& [resources, kind] : kinds) {
      for (const auto& resource : *resources) {
        found.variables.push_back(binding(resource, kind));
        found.ids.push_back(resource.id);
      }
    }
    for (const auto& resource : all.push_constant_buffers) {
      found.push = block(resource);
      mark_unused(*found.push, resource);
      found.push_sized_by = sizes_.block_bytes(module_[resource.base_type_id], found.push->size);
    }
    for (const spirv::Instruction type : module_.declarations()) {
      if (!is_address(type)) continue;
      const spirv::Id pointee = spirv::OpTypePointer{type}.type();
      if (module_.decoration(pointee, spirv::Decoration::Block))
        found.referenced.push_back(field(pointee, {}));
    }
    return found;
  }

 private:
  // A struct decorates its member with these, however deep in arrays the matrix lies.
  struct MatrixLayout {
    uint32_t stride = 0;
    bool row_major = false;
  };

  Field field(uint32_t id, MatrixLayout layout) {
    if (++fields_ > kMaxFields) fail(Location{}, "the blocks have over {} fields", kMaxFields);
    const SPIRType& type = cross_.get_type(id);
    if (!type.array.empty()) {
      Field element = field(type.parent_type, layout);
      const uint32_t stride = cross_.get_decoration(id, spv::DecorationArrayStride);
      sizes_.note_overlap(module_[type.parent_type], element.size, stride);
      Field array = repeated(Shape::array, std::move(element), type.array.back(), stride);
      if (const auto sized = module_[id].as<spirv::OpTypeArray>()) {
        array.count_set_by = sizes_.names_behind(sized.length());
      }
      return array;
    }
    if (type.basetype == SPIRType::Struct) return structure(type);
    const Scalar scalar =
        is_address(module_[id])
            ? Scalar::u64
            : scalar_of(module_, type.columns > 1 ? uint32_t{type.parent_type} : id);
    Field component{.scalar = scalar, .size = facts(scalar).bytes};
    if (type.vecsize == 1) return component;
    const bool by_rows = type.columns > 1 && layout.row_major;
    Field vector = repeated(Shape::vector, std::move(component),
                            by_rows ? type.columns : type.vecsize, facts(scalar).bytes);
    if (type.columns == 1) return vector;
    Field matrix = repeated(Shape::matrix, std::move(vector), by_rows ? type.vecsize : type.columns,
                            layout.stride);
    matrix.row_major = by_rows;
    return matrix;
  }

  Field structure(const SPIRType& type) {
    Field whole{.type_name = cross_.get_name(type.self), .shape = Shape::structure};
    for (uint32_t i = 0; i < type.member_types.size(); ++i) {
      const auto has = [&](spv::Decoration which) {
        return cross_.has_member_decoration(type.self, i, which);
      };
      Field member = field(
          type.member_types[i],
          {has(spv::DecorationMatrixStride) ? cross_.type_struct_member_matrix_stride(type, i) : 0,
           has(spv::DecorationRowMajor)});
      member.name = cross_.get_member_name(type.self, i);
      if (member.name.empty() && type.member_types.size() > 1) {
        member.name = fmt::format("member_{}", i);
      }
      member.offset = cross_.get_member_decoration(type.self, i, spv::DecorationOffset);
      whole.scalar = i == 0 || whole.scalar == member.scalar ? member.scalar : Scalar::none;
      whole.size = std::max(whole.size, member.offset + member.size);
      whole.parts.push_back(std::move(member));
    }
    for (size_t i = 0; i + 1 < whole.parts.size(); ++i) {
      const Field& member = whole.parts[i];
      const uint32_t next = whole.parts[i + 1].offset;
      if (next > member.offset)
        sizes_.note_overlap(module_[type.member_types[i]], member.size, next - member.offset);
    }
    std::ranges::stable_sort(whole.parts, {}, &Field::offset);
    return whole;
  }

  Field block(const spirv_cross::Resource& resource) {
    Field whole = field(resource.base_type_id, {});
    whole.name = cross_.get_name(resource.id);
    const bool wraps = whole.parts.size() == 1;
    if (whole.name.empty()) whole.name = wraps ? whole.parts[0].name : whole.type_name;
    if (wraps && whole.parts[0].name.empty()) whole.parts[0].name = whole.name;
    return whole;
  }

  // Fields are sorted by offset, and the code counts members as they were declared.
  void for_each_member(Field& whole, uint32_t type, const auto& visit) const {
    const spirv::WordSpan members = module_[type].as<spirv::OpTypeStruct>().member_types();
    for (uint32_t i = 0; i < members.size(); ++i) {
      const uint32_t offset = cross_.get_member_decoration(type, i, spv::DecorationOffset);
      const auto found = std::ranges::lower_bound(whole.parts, offset, {}, &Field::offset);
      if (found != whole.parts.end()) visit(*found, i, members[i]);
    }
  }

  // WGSL wraps a uniform's struct in a block, hence the second level.
  void mark_unused(Field& whole, const spirv_cross::Resource& resource) const {
    for_each_member(whole, resource.base_type_id, [&](Field& member, uint32_t i, uint32_t type) {
      member.unused = !use_.reaches(resource.id, i);
      if (member.shape != Shape::structure) return;
      for_each_member(member, type, [&](Field& inner, uint32_t k, uint32_t /*type*/) {
        inner.unused = !use_.reaches(resource.id, i, k);
      });
    });
  }

  Binding binding(const spirv_cross::Resource& resource, BindingKind kind) {
    const SPIRType& type = cross_.get_type(resource.type_id);
    Binding result{.name = cross_.get_name(resource.id),
                   .set = cross_.get_decoration(resource.id, spv::DecorationDescriptorSet),
                   .binding = cross_.get_decoration(resource.id, spv::DecorationBinding),
                   .kind = kind};
    for (const uint32_t length : type.array) result.count *= length;
    // The pipeline layout cannot follow a length that specialisation may change.
    const auto array =
        module_.pointee(spirv::OpVariable{module_[resource.id]}).as<spirv::OpTypeArray>();
    if (array && module_[array.length()].op() != spirv::Op::OpConstant) {
      result.count = 0;
    }
    if (is_buffer(kind)) {
      result.block = block(resource);
      if (kind == BindingKind::uniform_buffer && type.array.empty())
        mark_unused(*result.block, resource);
      result.name = result.block->name;
      result.scalar = result.block->scalar;
      result.sized_by = sizes_.block_bytes(module_[resource.base_type_id], result.block->size);
    } else if (kind == BindingKind::input_attachment) {
      result.scalar = scalar_of(module_, type.image.type);
      result.attachment = cross_.get_decoration(resource.id, spv::DecorationInputAttachmentIndex);
    } else if (is_image(kind)) {
      result.scalar = scalar_of(module_, type.image.type);
      result.format = static_cast<Format>(type.image.format);
      result.image_shape = image_shape_of(type.image);
      if (type.image.dim == spv::DimBuffer) {
        result.kind = kind == BindingKind::storage_image ? BindingKind::storage_texel_buffer
                                                         : BindingKind::uniform_texel_buffer;
      }
    }
    if (result.name.empty()) result.name = fmt::format("binding_{}", result.binding);
    return result;
  }

  const spirv::Module& module_;
  StepBuilder& sizes_;
  const MemberUse use_;
  spirv_cross::Compiler cross_;
  size_t fields_ = 0;
};

}  // namespace

Resources read_resources(const spirv::Module& module, StepBuilder& sizes) {
  try {
    return ResourceReader(module, sizes).read();
  } catch (const spirv_cross::CompilerError& error) {
    fail(Location{}, "SPIRV-Cross cannot read the module's interface: {}", error.what());
  }
}

}  // namespace shadergen::tool::reflection
