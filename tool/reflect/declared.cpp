#include "reflect/declared.hpp"

#include <algorithm>
#include <spirv_cross/spirv_cross.hpp>

#include "base/diagnostic.hpp"
#include "reflect/member_use.hpp"

namespace shadergen::tool::reflection {
namespace {

using spirv_cross::SPIRType;

// A struct that holds another twice, thirty deep, would otherwise take all memory.
constexpr size_t kMaxFields = 1 << 16;

bool is_resource(Instruction variable) {
  const uint32_t storage = variable[3];
  return storage == spv::StorageClassUniformConstant || storage == spv::StorageClassUniform ||
         storage == spv::StorageClassStorageBuffer || storage == spv::StorageClassPushConstant;
}

bool is_address(Instruction type) {
  return type.op() == spv::OpTypePointer && type[2] == spv::StorageClassPhysicalStorageBuffer;
}

// The resource variables and their types alone, under their own ids. SPIRV-Cross reads that ten
// times faster than the whole, and meets nothing in it that is newer than itself: addresses become
// integers, and array lengths plain numbers.
class CutDown {
 public:
  CutDown(const Module& module, Formulas& sizes)
      : module_(module), kept_(module.bound(), false), next_id_(module.bound()) {
    for (const Instruction& instruction : module.head()) {
      if (instruction.op() == spv::OpVariable && is_resource(instruction)) {
        kept_[instruction[2]] = true;
        keep(instruction[1]);
      } else if (is_address(instruction)) {
        keep(instruction[3]);
      }
    }
    write(sizes);
  }

  std::vector<uint32_t> words;

 private:
  void keep(uint32_t id) {
    const Instruction type = module_[id];
    if (type.size() == 0 || kept_[id]) return;
    kept_[id] = true;
    if (type.op() == spv::OpTypeStruct) {
      for (const uint32_t member : type.from(2)) keep(member);
    } else if (type.op() == spv::OpTypePointer) {
      if (!is_address(type)) keep(type[3]);
    } else if (type.op() >= spv::OpTypeVector && type.op() <= spv::OpTypeRuntimeArray) {
      keep(type[2]);
    }
  }

  void add(uint32_t op, std::initializer_list<uint32_t> operands) {
    words.push_back(static_cast<uint32_t>(operands.size() + 1) << spv::WordCountShift | op);
    words.insert(words.end(), operands);
  }
  void copy(Instruction instruction) {
    words.insert(words.end(), instruction.words.begin(), instruction.words.end());
  }
  bool kept(uint32_t id) const { return id < kept_.size() && kept_[id]; }

  void write(Formulas& sizes) {
    const uint32_t entry = next_id_++;
    const uint32_t uint_type = next_id_++;
    words = {spv::MagicNumber, spv::Version & 0xff0000U, 0, 0, 0};
    add(spv::OpEntryPoint, {spv::ExecutionModelGLCompute, entry, 'm'});
    for (const Instruction& instruction : module_.head()) {
      const uint32_t op = instruction.op();
      const bool annotates = op == spv::OpName || op == spv::OpMemberName ||
                             op == spv::OpDecorate || op == spv::OpMemberDecorate;
      if (annotates && kept(instruction[1])) copy(instruction);
    }
    add(spv::OpTypeInt, {uint_type, 32, 0});
    for (const Instruction& type : module_.head()) {
      if (is_address(type) && kept(type[1])) add(spv::OpTypeInt, {type[1], 64, 0});
    }
    for (const Instruction& instruction : module_.head()) {
      if (!kept(instruction.defined_id()) || is_address(instruction)) continue;
      if (instruction.op() == spv::OpTypeArray) {
        add(spv::OpConstant, {uint_type, next_id_, sizes.default_of(instruction[3])});
        add(spv::OpTypeArray, {instruction[1], instruction[2], next_id_++});
      } else if (instruction.op() == spv::OpTypeFloat && instruction.size() > 3) {
        add(spv::OpTypeInt, {instruction[1], instruction[2], 0});
      } else {
        copy(instruction);
      }
    }
    const uint32_t void_type = next_id_++;
    const uint32_t function_type = next_id_++;
    add(spv::OpTypeVoid, {void_type});
    add(spv::OpTypeFunction, {function_type, void_type});
    add(spv::OpFunction, {void_type, entry, 0, function_type});
    add(spv::OpLabel, {next_id_++});
    add(spv::OpReturn, {});
    add(spv::OpFunctionEnd, {});
    words[3] = next_id_;
  }

  const Module& module_;
  std::vector<bool> kept_;
  uint32_t next_id_;
};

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
  ResourceReader(const Module& module, Formulas& sizes)
      : module_(module),
        sizes_(sizes),
        use_(module),
        cross_(std::move(CutDown(module, sizes).words)) {}

  Declared read() {
    const spirv_cross::ShaderResources all = cross_.get_shader_resources();
    if (!all.acceleration_structures.empty()) {
      fail(Location{}, "'{}' is an acceleration structure, which shadergen cannot bind",
           all.acceleration_structures[0].name);
    }
    Declared declared;
    const std::pair<const spirv_cross::SmallVector<spirv_cross::Resource>*, BindingKind> kinds[] = {
        {&all.uniform_buffers, BindingKind::uniform_buffer},
        {&all.storage_buffers, BindingKind::storage_buffer},
        {&all.storage_images, BindingKind::storage_image},
        {&all.sampled_images, BindingKind::combined_image_sampler},
        {&all.separate_images, BindingKind::sampled_image},
        {&all.separate_samplers, BindingKind::sampler}};
    for (const auto& [resources, kind] : kinds) {
      for (const auto& resource : *resources) {
        declared.variables.push_back(binding(resource, kind));
        declared.ids.push_back(resource.id);
      }
    }
    for (const auto& resource : all.push_constant_buffers) {
      declared.push = block(resource);
      mark_unused(*declared.push, resource);
      declared.push_sized_by =
          sizes_.block_bytes(module_[resource.base_type_id], declared.push->size);
    }
    for (const Instruction& type : module_.head()) {
      if (is_address(type) && module_.decoration(type[3], spv::DecorationBlock)) {
        declared.referenced.push_back(field(type[3], {}));
      }
    }
    return declared;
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
      sizes_.confine(module_[type.parent_type], element.size, stride);
      Field array = repeated(Shape::array, std::move(element), type.array.back(), stride);
      if (module_[id].op() == spv::OpTypeArray)
        array.count_set_by = sizes_.names_behind(module_[id][3]);
      return array;
    }
    if (type.basetype == SPIRType::Struct) return structure(type);
    const Scalar scalar = is_address(module_[id])
                              ? Scalar::u64
                              : module_.scalar(type.columns > 1 ? uint32_t{type.parent_type} : id);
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
        sizes_.confine(module_[type.member_types[i]], member.size, next - member.offset);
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
    const std::span<const uint32_t> members = module_[type].from(2);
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
    const Instruction declared = module_.pointee(module_[resource.id]);
    if (declared.op() == spv::OpTypeArray && module_[declared[3]].op() != spv::OpConstant) {
      result.count = 0;
    }
    if (kind >= BindingKind::uniform_buffer) {
      result.block = block(resource);
      if (kind == BindingKind::uniform_buffer && type.array.empty())
        mark_unused(*result.block, resource);
      result.name = result.block->name;
      result.scalar = result.block->scalar;
      result.sized_by = sizes_.block_bytes(module_[resource.base_type_id], result.block->size);
    } else if (kind != BindingKind::sampler) {
      result.scalar = module_.scalar(type.image.type);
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

  const Module& module_;
  Formulas& sizes_;
  const MemberUse use_;
  spirv_cross::Compiler cross_;
  size_t fields_ = 0;
};

}  // namespace

Declared read_declared(const Module& module, Formulas& sizes) {
  try {
    return ResourceReader(module, sizes).read();
  } catch (const spirv_cross::CompilerError& error) {
    fail(Location{}, "SPIRV-Cross cannot read the module's interface: {}", error.what());
  }
}

}  // namespace shadergen::tool::reflection
