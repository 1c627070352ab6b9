#include "reflect/reflect.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"
#include "reflect/aliases.hpp"
#include "reflect/features.hpp"
#include "reflect/layout.hpp"
#include "reflect/resources.hpp"
#include "reflect/scalar.hpp"
#include "reflect/stage_interface.hpp"
#include "reflect/steps.hpp"
#include "reflect/usage.hpp"
#include "toolchain/stage.hpp"

namespace shadergen::tool {
namespace reflection {
namespace {

using spirv::Id;
using spirv::Instruction;
using spirv::Op;

spirv::OpEntryPoint entry_point_of(const spirv::Module& module) {
  const auto found = std::ranges::find(module.declarations(), Op::OpEntryPoint, &Instruction::op);
  if (found == module.declarations().end()) fail(Location{}, "the module has no entry point");
  return spirv::OpEntryPoint{*found};
}

uint32_t least_vulkan_version(const spirv::Module& module) {
  constexpr std::array<uint32_t, 7> kVulkanMinorBySpirvMinor{0, 1, 1, 1, 2, 2, 3};
  constexpr uint32_t kMajorShift = 22;  // as in VK_MAKE_API_VERSION
  constexpr uint32_t kMinorShift = 12;
  const size_t spirv_minor =
      std::min<size_t>(module.header().minor_version(), kVulkanMinorBySpirvMinor.size() - 1);
  return 1U << kMajorShift | kVulkanMinorBySpirvMinor[spirv_minor] << kMinorShift;
}

uint64_t default_bits(Instruction constant, Scalar scalar) {
  if (constant.op() == Op::OpSpecConstantTrue) return 1;
  const spirv::WordSpan low_first = spirv::OpConstant{constant}.value();
  const uint64_t bits = uint64_t{low_first[1]} << 32 | low_first[0];
  return bits & (UINT64_MAX >> (64 - 8 * facts(scalar).bytes));
}

std::vector<SpecConstant> spec_constants(const spirv::Module& module, const SourceFacts& source) {
  std::vector<SpecConstant> all;
  for (const Instruction constant : module.declarations()) {
    if (!within(constant.op(), Op::OpSpecConstantTrue, Op::OpSpecConstant)) continue;
    const auto id = module.decoration(constant.result(), spirv::Decoration::SpecId);
    if (!id) continue;
    const Scalar scalar = scalar_of(module, constant.result_type());
    all.push_back({.name = std::string(module.name(constant.result())),
                   .id = *id,
                   .scalar = scalar,
                   .required = std::ranges::count(source.required_constants, *id) != 0,
                   .derived = std::ranges::count(source.derived_constants, *id) != 0,
                   .default_bits = default_bits(constant, scalar)});
  }
  // `local_size_x_id = 0` and `constant_id = 0` make two constants of one id. The named one stays.
  std::ranges::stable_sort(all, {}, [](const SpecConstant& constant) {
    return std::pair(constant.id, constant.name.empty());
  });
  all.erase(std::ranges::unique(all, {}, &SpecConstant::id).begin(), all.end());
  return all;
}

std::array<uint32_t, 3> workgroup_size(const spirv::Module& module, StepBuilder& sizes) {
  std::array<uint32_t, 3> size{};
  for (const Instruction declaration : module.declarations()) {
    const auto numbers = declaration.as<spirv::OpExecutionMode>();
    const auto ids = declaration.as<spirv::OpExecutionModeId>();
    const auto decorate = declaration.as<spirv::OpDecorate>();
    const bool by_number = numbers && numbers.mode() == spirv::ExecutionMode::LocalSize;
    const bool by_id = ids && ids.mode() == spirv::ExecutionMode::LocalSizeId;
    // Decorations follow the execution modes, so the built-in wins, as it must.
    const bool built_in = decorate && decorate.decoration() == spirv::Decoration::BuiltIn &&
                          decorate.parameters().front() == word(spirv::BuiltIn::WorkgroupSize);
    for (uint32_t axis = 0; axis < 3; ++axis) {
      if (by_number) size[axis] = sizes.literal(numbers.parameters()[axis]);
      if (by_id) size[axis] = sizes.value(ids.parameters()[axis]);
      if (built_in) size[axis] = sizes.value(decorate.target(), axis);
    }
  }
  return size;
}

void name_unnamed_constants(Interface& interface) {
  for (uint32_t axis = 0; axis < 3; ++axis) {
    const Step& step = interface.steps[interface.workgroup_size[axis]];
    if (step.op == Operator::constant && interface.constants[step.a].name.empty()) {
      interface.constants[step.a].name = fmt::format("local_size_{}", "xyz"[axis]);
    }
  }
  for (SpecConstant& constant : interface.constants) {
    if (constant.name.empty()) constant.name = fmt::format("constant_{}", constant.id);
  }
}

template <typename Bindings>
auto* binding_of(Bindings& bindings, const spirv::Module& module, Id variable) {
  const auto set = module.decoration(variable, spirv::Decoration::DescriptorSet);
  const auto number = module.decoration(variable, spirv::Decoration::Binding);
  const auto found = std::ranges::find_if(bindings, [&](const Binding& binding) {
    return binding.set == set.value_or(0) && binding.binding == number;
  });
  return found != bindings.end() ? &*found : nullptr;
}

void pair_samplers(std::vector<Binding>& bindings, const spirv::Module& module,
                   const Usage& usage) {
  for (const auto& [image_variable, sampler_variable] : usage.sampled()) {
    Binding* image = binding_of(bindings, module, image_variable);
    Binding* sampler = binding_of(bindings, module, sampler_variable);
    if (image == nullptr || sampler == nullptr) continue;
    const auto place =
        std::ranges::count(bindings.data(), sampler, BindingKind::sampler, &Binding::kind);
    if (place < 32) image->samplers |= 1U << place;
  }
}

// Only blocks that are still in the optimised module count.
void add_layout_features(const Resources& resources, const spirv::Module& optimized,
                         std::vector<std::string>& features) {
  const auto add = [&](const Field& block, bool is_uniform) {
    const std::string_view feature = layout_feature(block, is_uniform);
    if (!feature.empty()) features.emplace_back(feature);
  };
  for (const spirv::OpVariable variable : optimized.global_variables()) {
    if (variable.storage_class() == spirv::StorageClass::PushConstant && resources.push)
      add(*resources.push, false);
    const Binding* first = binding_of(resources.variables, optimized, variable.result());
    if (first == nullptr) continue;
    for (const Binding& alias : resources.variables) {
      if (alias.block && alias.set == first->set && alias.binding == first->binding) {
        add(*alias.block, alias.kind == BindingKind::uniform_buffer);
      }
    }
  }
  for (const Field& block : resources.referenced) add(block, false);
}

std::vector<MatrixProduct> matrix_products(const spirv::Module& module, StepBuilder& sizes) {
  using MatrixType = spirv::OpTypeCooperativeMatrixKHR;
  std::vector<MatrixProduct> products;
  if (std::ranges::count(module.declarations(), MatrixType::kOp, &Instruction::op) == 0)
    return products;
  std::unordered_map<Id, MatrixType> type_of;
  for (const Instruction instruction : module.instructions()) {
    if (const auto type = module.type_of(instruction).as<MatrixType>())
      type_of[instruction.result()] = type;
    const auto multiply = instruction.as<spirv::OpCooperativeMatrixMulAddKHR>();
    if (!multiply) continue;
    const MatrixType a = type_of[multiply.a()];
    const MatrixType b = type_of[multiply.b()];
    const MatrixProduct product{
        .m = sizes.value(a.rows()),
        .n = sizes.value(b.columns()),
        .k = sizes.value(a.columns()),
        .a = scalar_of(module, a.component_type()),
        .b = scalar_of(module, b.component_type()),
        .c = scalar_of(module, type_of[multiply.c()].component_type()),
        .result = scalar_of(module, type_of[multiply.result()].component_type())};
    if (std::ranges::count(products, product) == 0) products.push_back(product);
  }
  return products;
}

void refuse_acceleration_structures(const Resources& resources) {
  const auto found =
      std::ranges::find(resources.variables, BindingKind::acceleration_structure, &Binding::kind);
  if (found == resources.variables.end()) return;
  fail(Location{}, "'{}' is an acceleration structure, which shadergen cannot bind", found->name);
}

Interface interface_of(const spirv::Module& unoptimized, const spirv::Module& optimized,
                       const SourceFacts& source) {
  Interface interface;
  interface.stage = stage_of(entry_point_of(optimized).execution_model());
  interface.entry_point = entry_point_of(optimized).name();
  interface.source_entry_point = unoptimized.name(entry_point_of(unoptimized).entry_point());
  interface.vulkan_version = least_vulkan_version(optimized);
  interface.constants = spec_constants(unoptimized, source);

  StepBuilder unoptimized_sizes(unoptimized, interface);
  interface.workgroup_size = workgroup_size(unoptimized, unoptimized_sizes);
  name_unnamed_constants(interface);
  interface.computed = computed_constants(unoptimized, interface.constants);
  Resources resources = read_resources(unoptimized, unoptimized_sizes);

  const Usage usage(optimized);
  interface.features = needed_features(optimized, usage);
  add_layout_features(resources, optimized, interface.features);
  if (interface.stage == Stage::compute) {
    refuse_acceleration_structures(resources);
  } else {
    add_stage_variables(unoptimized, unoptimized_sizes, interface);
    interface.built_ins = built_ins_in_use(optimized, usage);
    add_stage_features(optimized, usage, interface);
  }
  std::ranges::sort(interface.features);
  interface.features.erase(std::ranges::unique(interface.features).begin(),
                           interface.features.end());
  interface.push = std::move(resources.push);
  interface.push_sized_by = resources.push_sized_by;
  interface.bindings = merge_aliases(unoptimized, std::move(resources), unoptimized_sizes);
  for (Binding& binding : interface.bindings) {
    binding.needs_element =
        source.unsized_arrays_need_element && binding.unsized_array() != nullptr;
  }

  std::vector<spirv::OpVariable> shared;
  for (const spirv::OpVariable variable : optimized.global_variables()) {
    const Access access = usage.access(variable.result());
    if (access == Access::unused) continue;
    if (variable.storage_class() == spirv::StorageClass::Workgroup) shared.push_back(variable);
    if (Binding* binding = binding_of(interface.bindings, optimized, variable.result())) {
      binding->access = join(binding->access, access);
      binding->length_is_read |= usage.length_is_read(variable.result());
    }
  }
  pair_samplers(interface.bindings, optimized, usage);
  StepBuilder optimized_sizes(optimized, interface);
  interface.shared_bytes = optimized_sizes.shared_bytes(shared);
  interface.matrix_products = matrix_products(optimized, optimized_sizes);
  interface.sized_arrays = optimized_sizes.sized_arrays(source.array_lengths_raised_to_one);
  prune_steps(interface);
  return interface;
}

}  // namespace
}  // namespace reflection

Interface reflect(std::span<const uint32_t> unoptimized, std::span<const uint32_t> optimized,
                  const SourceFacts& source) {
  return reflection::interface_of(spirv::Module(unoptimized), spirv::Module(optimized), source);
}

}  // namespace shadergen::tool
