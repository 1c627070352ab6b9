#include "sanitize/decode/decoder.hpp"

namespace shadergen::tool::sanitize {

void Decoder::declare_variable(spirv::OpVariable variable) {
  using enum spirv::StorageClass;
  const Type& pointee = type(module_.pointee(variable).result());
  Pointer made{.type = &pointee};
  switch (variable.storage_class()) {
    case Function:
    case Private:
      made = local_variable(variable, pointee);
      break;
    case Input:
      made = input(variable, pointee);
      break;
    case UniformConstant:
    case Uniform:
    case StorageBuffer:
    case PushConstant:
    case Workgroup:
      made = resource(variable, pointee);
      break;
    default:
      made.unsupported = fmt::format("the storage class {}", name_of(variable.storage_class()));
  }
  define_pointer(variable, std::move(made));
}

uint32_t Decoder::table(Id constant, std::string name) {
  uint32_t& variable = tables_[constant];
  const Regs& all = regs(constant);
  if (variable == 0 && !all.empty() &&
      std::ranges::all_of(all, [&](Reg reg) { return out_.known(reg).has_value(); })) {
    variable = out_.variable(type(constant), std::move(name), all);
  }
  return variable;
}

Pointer Decoder::local_variable(spirv::OpVariable variable, const Type& pointee) {
  const Id id = variable.result();
  const Id initializer = variable.initializer();
  std::string name(module_.name(id));
  if (name.empty()) name = fmt::format("%{}", id);
  uint32_t object = 0;
  if (initializer != 0 && module_.decoration(id, spirv::Decoration::NonWritable)) {
    object = table(initializer, name);
  }
  if (object == 0) {
    object = out_.variable(pointee, name);
    out_.assign(object, initializer != 0 ? regs(initializer) : Regs{});
  }
  return {.type = &pointee, .access = {.space = Space::local, .object = object, .name = name}};
}

Pointer Decoder::resource(spirv::OpVariable variable, const Type& pointee) {
  using spirv::Decoration;
  using spirv::StorageClass;
  const Id id = variable.result();
  const StorageClass storage = variable.storage_class();
  const bool is_shared = storage == StorageClass::Workgroup;
  const bool is_handle = storage == StorageClass::UniformConstant;
  const bool is_array = !is_shared && pointee.element != nullptr;
  const Type& one = is_array ? *pointee.element : pointee;
  Resource made{.name = std::string(module_.name(id)),
                .storage = is_shared   ? Storage::shared
                           : is_handle ? Storage::image
                                       : Storage::buffer,
                .is_push = storage == StorageClass::PushConstant,
                .zeroed = variable.initializer() != 0,
                .set = module_.decoration(id, Decoration::DescriptorSet).value_or(0),
                .binding = module_.decoration(id, Decoration::Binding).value_or(0),
                .bytes = is_shared ? pointee.bytes : 0};
  // The members of a block with no instance name go by their own names. WGSL wraps a variable in a
  // block whose one member has its name.
  const bool is_anonymous =
      !one.members.empty() && !one.members[0].name.empty() &&
      (made.name.empty() || (one.members.size() == 1 && one.members[0].name == made.name));
  if (made.name.empty()) {
    made.name = is_shared      ? fmt::format("shared variable %{}", id)
                : made.is_push ? "push constants"
                               : fmt::format("binding {}", made.binding);
  }
  // Which image a write goes to may be known only at run time.
  made.written = one.is(Op::OpTypeImage) && !module_.decoration(id, Decoration::NonWritable) &&
                 spirv::OpTypeImage{module_[one.id]}.sampled() != spirv::kSampledImage;

  Pointer result{.type = &pointee,
                 .access = {.object = spirv::word(code_.resources.size()),
                            .name = is_anonymous ? "" : made.name},
                 .to_descriptors = is_array,
                 .to_handle = is_handle};
  const bool is_shared_block = is_shared && module_.decoration(pointee.id, Decoration::Block);
  if (is_shared_block && shared_blocks_) {
    result.access.object = *shared_blocks_;
    Resource& aliased = code_.resources[*shared_blocks_];
    aliased.bytes = std::max(aliased.bytes, made.bytes);
  } else {
    if (is_shared_block) shared_blocks_ = result.access.object;
    code_.resources.push_back(std::move(made));
  }
  result.base = out_.constant(result.access.object);
  return result;
}

Pointer Decoder::input(spirv::OpVariable variable, const Type& pointee) {
  const auto number = module_.decoration(variable.result(), spirv::Decoration::BuiltIn);
  if (!number) return {.type = &pointee, .unsupported = "inputs that are not built in"};
  const Regs values = builtin(spirv::BuiltIn{*number});
  if (values.empty() || values.size() != pointee.scalars || pointee.number.bits != 32) {
    return {.type = &pointee,
            .unsupported = fmt::format("the built-in {}", name_of(spirv::BuiltIn{*number}))};
  }
  Pointer made = local_variable(variable, pointee);
  out_.write(made.access.object, 0, values);
  return made;
}

// Empty for one that is not supported.
Regs Decoder::builtin(spirv::BuiltIn which) {
  using enum spirv::BuiltIn;
  const std::array<uint32_t, 3>& size = code_.workgroup_size;
  const auto three = [](auto component) { return Regs{component(0), component(1), component(2)}; };
  const auto local = [&](uint32_t axis) {
    const uint32_t below = (axis > 0 ? size[0] : 1) * (axis > 1 ? size[1] : 1);
    const Reg steps = out_.op_with(Fn::u_divide, kLaneRegister, below);
    if (size[axis] == 1) return out_.constant(0);
    return below * size[axis] == code_.lanes() ? steps
                                               : out_.op_with(Fn::u_modulo, steps, size[axis]);
  };
  const auto lanes_between = [&](Reg low, Reg high) {
    Regs words = lanes_below(high);
    const Regs lower = lanes_below(low);
    for (size_t i = 0; i < words.size(); ++i) words[i] = out_.op(Fn::bit_xor, words[i], lower[i]);
    return words;
  };
  const auto next_lane = [&] { return out_.op_with(Fn::add, subgroup_lane(), 1); };
  const uint32_t width = code_.subgroup_size;
  switch (which) {
    case LocalInvocationIndex:
      return {kLaneRegister};
    case LocalInvocationId:
      return three(local);
    case WorkgroupId:
      return three([](uint32_t axis) { return kGroupRegister + axis; });
    case NumWorkgroups:
      return three([](uint32_t axis) { return kGroupCountRegister + axis; });
    case WorkgroupSize:
      return three([&](uint32_t axis) { return out_.constant(size[axis]); });
    case GlobalInvocationId:
      return three([&](uint32_t axis) {
        const Reg first = out_.op_with(Fn::multiply, kGroupRegister + axis, size[axis]);
        return out_.op(Fn::add, first, local(axis));
      });
    case DeviceIndex:
      return {out_.constant(0)};
    case SubgroupSize:
      return {out_.constant(width)};
    case NumSubgroups:
      return {out_.constant((code_.lanes() + width - 1) / width)};
    case SubgroupId:
      return {out_.op_with(Fn::u_divide, kLaneRegister, width)};
    case SubgroupLocalInvocationId:
      return {subgroup_lane()};
    case SubgroupEqMask:
      return lanes_between(subgroup_lane(), next_lane());
    case SubgroupGeMask:
      return lanes_between(subgroup_lane(), out_.constant(width));
    case SubgroupGtMask:
      return lanes_between(next_lane(), out_.constant(width));
    case SubgroupLeMask:
      return lanes_below(next_lane());
    case SubgroupLtMask:
      return lanes_below(subgroup_lane());
    default:
      return {};
  }
}

}  // namespace shadergen::tool::sanitize
