#include <bit>

#include "sanitize/decode/decoder.hpp"

namespace shadergen::tool::sanitize {
namespace {

using spirv::Dim;
using spirv::ImageOperands;

// The ids that follow an instruction's mask of image operands, in the order of its bits.
struct GivenOperands {
  uint32_t mask;
  spirv::WordSpan ids;

  GivenOperands(ImageOperands given, spirv::WordSpan parameters)
      : mask(spirv::word(given)), ids(parameters) {}

  // 0 if it is absent. Grad has two.
  spirv::Id operator()(ImageOperands which, uint32_t nth = 0) const {
    if ((mask & spirv::word(which)) == 0) return 0;
    const uint32_t before = mask & (spirv::word(which) - 1);
    return ids[std::popcount(before) + ((before & spirv::word(ImageOperands::Grad)) != 0 ? 1 : 0) +
               nth];
  }
  spirv::Id offset() const {
    return (*this)(ImageOperands::ConstOffset) | (*this)(ImageOperands::Offset);
  }
};

uint32_t dimensions_of(spirv::OpTypeImage image) {
  return image.dim() == Dim::Dim3D                                 ? 3
         : image.dim() == Dim::Dim1D || image.dim() == Dim::Buffer ? 1
                                                                   : 2;
}

}  // namespace

spirv::OpTypeImage Decoder::image_type(const Type& of) const {
  const spirv::OpTypeImage image{module_[of.id]};
  if (image.ms() != 0) refuse("multisampled images");
  return image;
}

// The view, x, y, z or the layer, and the level. `image` is an image or a pointer to one.
Regs Decoder::texel_operands(Id image, Reg view, Id coordinate, ImageOperands mask,
                             spirv::WordSpan parameters) {
  const Value& handle = value(image);
  const uint32_t dimensions =
      dimensions_of(image_type(handle.pointer ? *handle.pointer->type : *handle.type));
  const GivenOperands given(mask, parameters);
  const auto integer = [&](Id id, size_t i) {
    const Value& found = value(id);
    if (!found.unclamped.empty()) {
      out_.check(
          out_.op(Fn::not_equal, found[i], found.unclamped[i]), Kind::out_of_bounds,
          id == coordinate
              ? fmt::format("reads a texel whose coordinate {} is {{}}, which WGSL clamps to {{}}",
                            i)
              : "reads level {} of a texture, which WGSL clamps to {}",
          {found.unclamped[i], found[i]});
    }
    return out_.resize(out_.extend(found.number(), found[i], true), false);
  };
  Regs all(5, out_.constant(0));
  all[0] = view;
  for (uint32_t i = 0; i < std::min<size_t>(regs(coordinate).size(), 3); ++i) {
    Reg& target = all[i < dimensions ? 1 + i : 3];
    target = integer(coordinate, i);
    if (given.offset() != 0 && i < dimensions)
      target = out_.op(Fn::add, target, integer(given.offset(), i));
  }
  if (const Id level = given(ImageOperands::Lod)) all[4] = integer(level, 0);
  return all;
}

// Each dimension, the layers if it has any, and last the levels.
Regs Decoder::image_size(const Value& image, Reg level) {
  const spirv::OpTypeImage declared = image_type(*image.type);
  const Regs all{out_.temporary(), out_.temporary(), out_.temporary(), out_.temporary()};
  out_.step(Action::image_size, all, {image.regs.at(0), level});
  Regs size(all.begin(), all.begin() + dimensions_of(declared));
  if (declared.arrayed() != 0) {
    size.push_back(out_.op_with(Fn::u_divide, all[2], declared.dim() == Dim::Cube ? 6 : 1));
  }
  size.push_back(all[3]);
  return size;
}

Regs Decoder::sample(Instruction instruction) {
  const auto gather = instruction.as<spirv::OpImageGather>();
  const spirv::OpImageSampleExplicitLod named{instruction};
  const GivenOperands given = gather ? GivenOperands(gather.image_operands(), gather.parameters())
                                     : GivenOperands(named.image_operands(), named.parameters());
  const Value& image = value(named.sampled_image());
  const spirv::OpTypeImage declared = image_type(*image.type);
  if (declared.dim() == Dim::Cube) refuse("sampling a cube image");
  if (given(ImageOperands::ConstOffsets) != 0) refuse("a gather with four offsets");
  const uint32_t dimensions = dimensions_of(declared);
  const Reg zero = out_.constant(0);
  Regs operands{image.regs.at(0), image.regs.at(1), zero, zero, zero, zero, zero, zero, zero};
  const std::span<Reg> position(operands.begin() + 2, 3);
  const std::span<Reg> offsets(operands.begin() + 6, 3);
  Reg& lod = operands[5];
  for (uint32_t i = 0; i < dimensions; ++i) {
    position[i] = value(named.coordinate())[i];
    if (given.offset() != 0) offsets[i] = value(given.offset())[i];
  }
  if (declared.arrayed() != 0) position[2] = value(named.coordinate())[dimensions];
  if (const Id level = given(ImageOperands::Lod)) lod = value(level)[0];
  if (given(ImageOperands::Grad) != 0) {
    const Regs size = image_size(image, zero);
    Reg longest = zero;
    for (const uint32_t axis : {0U, 1U}) {
      Regs texels = regs(given(ImageOperands::Grad, axis));
      for (size_t i = 0; i < texels.size(); ++i) {
        texels[i] = out_.op(Fn::f_multiply, texels[i], out_.op(Fn::u_to_float, size.at(i)));
      }
      longest = out_.op(Fn::f_max, longest, dot(texels, texels));
    }
    lod = out_.op_real(Fn::f_multiply, out_.op(Fn::log2, out_.op_real(Fn::f_max, longest, 1)), 0.5);
  }
  code_.samplings.push_back({dimensions,
                             gather ? static_cast<int>(constant(gather.component())) : -1,
                             accessor(Use::read)});
  Regs channels = out_.temporaries(type(instruction.result_type()));
  out_.step(Action::image_sample, channels, operands, spirv::word(code_.samplings.size() - 1));
  return channels;
}

bool Decoder::lower_image(Instruction instruction) {
  using enum spirv::Op;
  const spirv::WordSpan words = instruction.operands();
  Regs result;
  switch (instruction.op()) {
    case OpSampledImage:
      define(instruction, {regs(words[0]).at(0), regs(words[1]).at(0)});
      return true;
    case OpImage:
      define(instruction, {regs(words[0]).at(0)});
      return true;
    case OpImageFetch:
    case OpImageRead: {
      const spirv::OpImageRead read{instruction};
      const Regs operands = texel_operands(read.image(), value(read.image())[0], read.coordinate(),
                                           read.image_operands(), read.parameters());
      result = out_.temporaries(type(instruction.result_type()));
      out_.step(Action::image_read, result, operands, accessor(Use::read));
      break;
    }
    case OpImageWrite: {
      const spirv::OpImageWrite write{instruction};
      Regs operands = texel_operands(write.image(), value(write.image())[0], write.coordinate(),
                                     write.image_operands(), write.parameters());
      const Value& texel = value(write.texel());
      for (const Reg channel : texel.regs) {
        operands.push_back(out_.extend(texel.number(), channel, texel.number().is_signed));
      }
      out_.step(Action::image_write, {}, operands, accessor(Use::write));
      return true;
    }
    case OpImageTexelPointer: {
      const spirv::OpImageTexelPointer texel{instruction};
      Pointer at = pointer(texel.image());
      const Regs operands = texel_operands(texel.image(), at.base, texel.coordinate(), {}, {});
      at.type = &type(image_type(*at.type).sampled_type());
      at.to_handle = false;
      at.indices = at.unclamped = {out_.result(Action::image_texel, false, operands)};
      at.access.indices = {{at.type->number.bytes()}};
      at.access.name = "texel {} of " + at.access.name;
      at.access.checked_already = true;
      define_pointer(instruction, std::move(at));
      return true;
    }
    case OpImageQuerySize:
    case OpImageQuerySizeLod:
    case OpImageQueryLevels:
      result =
          image_size(value(words[0]), words.size() > 1 ? value(words[1])[0] : out_.constant(0));
      if (instruction.op() == OpImageQueryLevels) result = {result.back()};
      result.resize(type(instruction.result_type()).scalars, result.back());
      break;
    case OpImageSampleExplicitLod:
    case OpImageGather:
      result = sample(instruction);
      break;
    default:
      return false;
  }
  for (Reg& reg : result) reg = out_.narrow(type(instruction.result_type()).number, reg);
  define(instruction, std::move(result));
  return true;
}

}  // namespace shadergen::tool::sanitize
