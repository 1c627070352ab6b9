#include "reflect/reflect.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"
#include "reflect/aliases.hpp"
#include "reflect/declared.hpp"
#include "reflect/features.hpp"
#include "reflect/formulas.hpp"
#include "reflect/layout.hpp"
#include "reflect/usage.hpp"

namespace shadergen::tool {
namespace reflection {
namespace {

Instruction compute_entry_point(const Module& module) {
  const auto found = std::ranges::find(module.head(), spv::OpEntryPoint, &Instruction::op);
  if (found == module.head().end() || (*found)[1] != spv::ExecutionModelGLCompute) {
    fail(Location{}, "the module is not a compute shader");
  }
  return *found;
}

uint32_t least_vulkan_version(const Module& module) {
  constexpr uint32_t kMinorFor[] = {0, 1, 1, 1, 2, 2, 3};
  return 1U << 22 | kMinorFor[std::min(module.version() >> 8 & 0xffU, 6U)] << 12;
}

std::vector<SpecConstant> spec_constants(const Module& module) {
  std::vector<SpecConstant> all;
  for (const Instruction& constant : module.head()) {
    const uint32_t op = constant.op();
    if (op < spv::OpSpecConstantTrue || op > spv::OpSpecConstant) continue;
    const auto id = module.decoration(constant[2], spv::DecorationSpecId);
    if (!id) continue;
    std::string_view name = module.name(constant[2]);
    const bool required = name.ends_with('!');
    const bool derived = name.ends_with('?');
    if (required || derived) name.remove_suffix(1);
    const Scalar scalar = module.scalar(constant[1]);
    const uint64_t bits =
        op == spv::OpSpecConstantTrue ? 1 : uint64_t{constant[4]} << 32 | constant[3];
    all.push_back({std::string(name), *id, scalar, required, derived,
                   bits & (UINT64_MAX >> (64 - 8 * facts(scalar).bytes))});
  }
  // `local_size_x_id = 0` and `constant_id = 0` make two constants of one id. The named one stays.
  std::ranges::stable_sort(all, {}, [](const SpecConstant& constant) {
    return std::pair(constant.id, constant.name.empty());
  });
  all.erase(std::ranges::unique(all, {}, &SpecConstant::id).begin(), all.end());
  return all;
}

std::array<uint32_t, 3> workgroup_size(const Module& module, Formulas& formulas) {
  std::array<uint32_t, 3> size{};
  for (const Instruction& instruction : module.head()) {
    const uint32_t op = instruction.op();
    const bool by_number =
        op == spv::OpExecutionMode && instruction[2] == spv::ExecutionModeLocalSize;
    const bool by_id =
        op == spv::OpExecutionModeId && instruction[2] == spv::ExecutionModeLocalSizeId;
    // Decorations follow the execution modes, so the built-in wins, as it must.
    const bool built_in = op == spv::OpDecorate && instruction[2] == spv::DecorationBuiltIn &&
                          instruction[3] == spv::BuiltInWorkgroupSize;
    for (uint32_t axis = 0; axis < 3; ++axis) {
      if (by_number) size[axis] = formulas.literal(instruction[3 + axis]);
      if (by_id) size[axis] = formulas.value(instruction[3 + axis]);
      if (built_in) size[axis] = formulas.value(instruction[1], axis);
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
auto* binding_of(Bindings& bindings, const Module& module, uint32_t variable) {
  const auto set = module.decoration(variable, spv::DecorationDescriptorSet);
  const auto number = module.decoration(variable, spv::DecorationBinding);
  const auto found = std::ranges::find_if(bindings, [&](const Binding& binding) {
    return binding.set == set.value_or(0) && binding.binding == number;
  });
  return found != bindings.end() ? &*found : nullptr;
}

void pair_samplers(std::vector<Binding>& bindings, const Module& module, const Usage& usage) {
  for (const auto& [image_variable, sampler_variable] : usage.sampled()) {
    Binding* image = binding_of(bindings, module, image_variable);
    Binding* sampler = binding_of(bindings, module, sampler_variable);
    if (image == nullptr || sampler == nullptr) continue;
    const auto place =
        std::ranges::count(bindings.data(), sampler, BindingKind::sampler, &Binding::kind);
    if (place < 32) image->samplers |= 1U << place;
  }
}

// Only blocks that are still in the shipped module count.
void add_layout_features(const Declared& declared, const Module& shipped,
                         std::vector<std::string>& features) {
  const auto add = [&](const Field& block, bool is_uniform) {
    const std::string_view feature = layout_feature(block, is_uniform);
    if (!feature.empty()) features.emplace_back(feature);
  };
  for (const Instruction& variable : shipped.variables()) {
    if (variable[3] == spv::StorageClassPushConstant && declared.push) add(*declared.push, false);
    const Binding* first = binding_of(declared.variables, shipped, variable[2]);
    if (first == nullptr) continue;
    for (const Binding& alias : declared.variables) {
      if (alias.block && alias.set == first->set && alias.binding == first->binding) {
        add(*alias.block, alias.kind == BindingKind::uniform_buffer);
      }
    }
  }
  for (const Field& block : declared.referenced) add(block, false);
}

std::vector<MatrixProduct> matrix_products(const Module& module, Formulas& formulas) {
  std::unordered_map<uint32_t, Instruction> type_of;
  std::vector<MatrixProduct> products;
  const auto note_type = [&](const Instruction& instruction) {
    const Instruction type = module[instruction[1]];
    if (type.op() == kOpTypeCooperativeMatrix) type_of[instruction[2]] = type;
  };
  for (const Instruction& instruction : module.head()) {
    if (instruction.defined_id() == instruction[2]) note_type(instruction);
  }
  for (const Instruction& instruction : module.code()) {
    note_type(instruction);
    if (instruction.op() != kOpCooperativeMatrixMulAdd) continue;
    const Instruction a = type_of[instruction[3]];
    const Instruction b = type_of[instruction[4]];
    const MatrixProduct product{formulas.value(a[4]),
                                formulas.value(b[5]),
                                formulas.value(a[5]),
                                module.scalar(a[2]),
                                module.scalar(b[2]),
                                module.scalar(type_of[instruction[5]][2]),
                                module.scalar(type_of[instruction[2]][2])};
    if (std::ranges::count(products, product) == 0) products.push_back(product);
  }
  return products;
}

Interface interface_of(const Module& named, const Module& shipped) {
  Interface interface;
  interface.entry_point = compute_entry_point(shipped).text(3);
  interface.source_entry_point = named.name(compute_entry_point(named)[2]);
  interface.vulkan_version = least_vulkan_version(shipped);
  interface.constants = spec_constants(named);

  Formulas declared_sizes(named, interface);
  interface.workgroup_size = workgroup_size(named, declared_sizes);
  name_unnamed_constants(interface);
  Declared declared = read_declared(named, declared_sizes);

  const Usage usage(shipped);
  interface.features = needed_features(shipped, usage);
  add_layout_features(declared, shipped, interface.features);
  std::ranges::sort(interface.features);
  interface.features.erase(std::ranges::unique(interface.features).begin(),
                           interface.features.end());
  interface.push = std::move(declared.push);
  interface.push_sized_by = declared.push_sized_by;
  interface.bindings = merge_aliases(named, std::move(declared), declared_sizes);
  const bool from_glsl = std::ranges::any_of(named.head(), [](const Instruction& instruction) {
    return instruction.op() == spv::OpSource && instruction[1] != spv::SourceLanguageUnknown;
  });
  for (Binding& binding : interface.bindings) {
    binding.needs_element = !from_glsl && binding.unsized_array() != nullptr;
  }

  std::vector<Instruction> shared;
  for (const Instruction& variable : shipped.variables()) {
    const Access access = usage.access(variable[2]);
    if (access == Access::unused) continue;
    if (variable[3] == spv::StorageClassWorkgroup) shared.push_back(variable);
    if (Binding* binding = binding_of(interface.bindings, shipped, variable[2])) {
      binding->access = join(binding->access, access);
      binding->length_is_read |= usage.length_is_read(variable[2]);
    }
  }
  pair_samplers(interface.bindings, shipped, usage);
  Formulas shipped_sizes(shipped, interface);
  interface.shared_bytes = shipped_sizes.shared_bytes(shared);
  interface.matrix_products = matrix_products(shipped, shipped_sizes);
  interface.sized_arrays = shipped_sizes.sized_arrays(!from_glsl);
  prune_steps(interface);
  return interface;
}

}  // namespace
}  // namespace reflection

Interface reflect(std::span<const uint32_t> named, std::span<const uint32_t> shipped) {
  return reflection::interface_of(reflection::Module(named), reflection::Module(shipped));
}

}  // namespace shadergen::tool
