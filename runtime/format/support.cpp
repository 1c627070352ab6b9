#include "format/support.hpp"

#include <algorithm>

#include "format/fault.hpp"

namespace shadergen::detail {
namespace {

std::string first_of(std::initializer_list<std::string> problems) {
  for (const std::string& problem : problems) {
    if (!problem.empty()) return problem;
  }
  return "";
}

std::string check_features(const DeviceInfo& device, const SpecializedKernel& specialized) {
  if (specialized.kernel.vulkan_version > device.vulkan_version) {
    return concat({"needs Vulkan ", version_text(specialized.kernel.vulkan_version),
                   ", and the device has ", version_text(device.vulkan_version)});
  }
  std::string missing;
  for (const Text& feature : specialized.kernel.features) {
    if (!std::binary_search(device.features.begin(), device.features.end(), feature.view())) {
      (missing += missing.empty() ? "" : ", ") += feature.view();
    }
  }
  return missing.empty() ? "" : concat({"needs ", missing, ", which the device lacks"});
}

std::uint64_t invocations(const SpecializedKernel& specialized) {
  const std::uint64_t plane =
      apply(Operator::product, specialized.workgroup_size(0), specialized.workgroup_size(1), 0);
  return apply(Operator::product, plane, specialized.workgroup_size(2), 0);
}

std::string check_workgroup(const DeviceInfo& device, const SpecializedKernel& specialized) {
  if (specialized.kernel.stage != Stage::compute) return "";
  const VkPhysicalDeviceLimits& limits = device.limits();
  const auto along = [&](std::size_t axis, std::string_view what) {
    return check_limit(specialized.workgroup_size(axis), what, limits.maxComputeWorkGroupSize[axis],
                       "maxComputeWorkGroupSize");
  };
  return first_of(
      {invocations(specialized) == 0 ? "has a workgroup size of zero" : "",
       along(0, "threads along x in a workgroup"), along(1, "threads along y in a workgroup"),
       along(2, "threads along z in a workgroup"),
       check_limit(invocations(specialized), "threads in a workgroup",
                   limits.maxComputeWorkGroupInvocations, "maxComputeWorkGroupInvocations"),
       check_limit(specialized.steps[specialized.kernel.shared_bytes], "bytes of shared memory",
                   limits.maxComputeSharedMemorySize, "maxComputeSharedMemorySize")});
}

std::string check_blocks(const DeviceInfo& device, const SpecializedKernel& specialized) {
  if (specialized.steps[specialized.kernel.overlaps] != 0) {
    return "has a constant that grows an array over what follows it in its block; "
           "put the array last, or raise the default";
  }
  return check_limit(specialized.push_bytes(), "bytes of push constants",
                     device.limits().maxPushConstantsSize, "maxPushConstantsSize");
}

// Such as " with M = 4, N = 0": the constants that a step depends on.
std::string constants_text(const SpecializedKernel& specialized, std::uint32_t last) {
  std::vector<bool> read(last + 1, false);
  read[last] = true;
  std::string text;
  for (std::uint32_t i = last + 1; i-- > 0;) {
    const Step& step = specialized.kernel.steps[i];
    if (!read[i] || step.op == Operator::literal) continue;
    if (step.op != Operator::constant) {
      for (const std::uint32_t operand : {step.a, step.b, step.c}) read[operand] = true;
      continue;
    }
    const ConstantInfo& constant = specialized.kernel.constants[step.a];
    if (constant.derived && specialized.constants[step.a] == constant.default_bits) continue;
    const bool negative = constant.scalar == Scalar::i32 && specialized.steps[i] > INT32_MAX;
    text =
        concat({constant.name, " = ", negative ? "-" : "",
                negative ? (std::uint64_t{1} << 32) - specialized.steps[i] : specialized.steps[i],
                text.empty() ? "" : ", ", text});
  }
  return text.empty() ? "" : " with " + text;
}

// For each step, whether it rests on a product or a shift that lost its upper bits.
std::vector<bool> overflowed_steps(const SpecializedKernel& specialized) {
  std::vector<bool> overflowed(specialized.steps.size(), false);
  for (std::size_t i = 0; i < overflowed.size(); ++i) {
    const Step& step = specialized.kernel.steps[i];
    if (step.op <= Operator::constant) continue;
    const std::uint64_t a = specialized.steps[step.a];
    const std::uint64_t b = specialized.steps[step.b];
    // A negative operand wraps by design.
    const bool loses_bits = a <= INT32_MAX && b <= INT32_MAX &&
                            ((step.op == Operator::multiply && a * b > UINT32_MAX) ||
                             (step.op == Operator::shift_left && (b >= 32 || a << b > UINT32_MAX)));
    const std::uint32_t other = step.op == Operator::select && a == 0 ? step.c : step.b;
    overflowed[i] = loses_bits || overflowed[step.a] || overflowed[other];
  }
  return overflowed;
}

// Drivers do not check these lengths, and crash on bad ones.
std::string check_lengths(const DeviceInfo& /*device*/, const SpecializedKernel& specialized) {
  if (!specialized.complete) return "";
  const std::vector<bool> overflowed = overflowed_steps(specialized);
  for (const SizedArray& array : specialized.kernel.sized_arrays) {
    const std::uint64_t length = specialized.steps[array.length];
    const std::string_view fault = overflowed[array.length] ? "overflows"
                                   : length == 0            ? "is 0"
                                   : length > INT32_MAX     ? "is negative or overflows"
                                                            : "";
    if (!fault.empty()) {
      return concat(
          {"has an array whose length ", fault, constants_text(specialized, array.length)});
    }
  }
  return "";
}

// Vulkan states no limit for a thread's own arrays, but their offsets have 32 bits.
std::string check_array_bytes(const DeviceInfo& /*device*/, const SpecializedKernel& specialized) {
  for (const SizedArray& array : specialized.kernel.sized_arrays) {
    if (specialized.steps[array.bytes] <= UINT32_MAX) continue;
    return concat({"has an array of ", specialized.steps[array.bytes], " bytes",
                   constants_text(specialized, array.bytes), ", and the limit is 4 GiB"});
  }
  return "";
}

struct DescriptorLimit {
  unsigned kinds;  // a bit for each BindingKind
  std::string_view what;
  std::uint32_t VkPhysicalDeviceLimits::* limit;
  std::string_view name;
};

// VkPhysicalDeviceLimits has nothing on acceleration structures.
constexpr unsigned bit(BindingKind kind) {
  return kind == BindingKind::acceleration_structure ? 0 : 1U << static_cast<int>(kind);
}

// The kinds of descriptor that count against each limit.
constexpr unsigned kSamplers = bit(BindingKind::sampler) | bit(BindingKind::combined_image_sampler);
constexpr unsigned kSampledImages = bit(BindingKind::combined_image_sampler) |
                                    bit(BindingKind::sampled_image) |
                                    bit(BindingKind::uniform_texel_buffer);
constexpr unsigned kStorageImages =
    bit(BindingKind::storage_image) | bit(BindingKind::storage_texel_buffer);
constexpr unsigned kUniformBuffers = bit(BindingKind::uniform_buffer);
constexpr unsigned kStorageBuffers = bit(BindingKind::storage_buffer);
constexpr unsigned kAttachments = bit(BindingKind::input_attachment);
constexpr unsigned kResources =
    kAttachments | kSampledImages | kStorageImages | kUniformBuffers | kStorageBuffers;

// clang-format off
#define SHADERGEN_LIMIT(name) &VkPhysicalDeviceLimits::name, #name
constexpr DescriptorLimit kDescriptorLimits[] = {
    {kSamplers, "samplers", SHADERGEN_LIMIT(maxPerStageDescriptorSamplers)},
    {kSampledImages, "sampled images", SHADERGEN_LIMIT(maxPerStageDescriptorSampledImages)},
    {kStorageImages, "storage images", SHADERGEN_LIMIT(maxPerStageDescriptorStorageImages)},
    {kUniformBuffers, "uniform buffers", SHADERGEN_LIMIT(maxPerStageDescriptorUniformBuffers)},
    {kStorageBuffers, "storage buffers", SHADERGEN_LIMIT(maxPerStageDescriptorStorageBuffers)},
    {kAttachments, "input attachments", SHADERGEN_LIMIT(maxPerStageDescriptorInputAttachments)},
    {kResources, "resources", SHADERGEN_LIMIT(maxPerStageResources)},
};
#undef SHADERGEN_LIMIT
// clang-format on

std::string check_binding(const VkPhysicalDeviceLimits& limits, const BindingInfo& binding,
                          std::uint64_t bytes) {
  const std::string name = concat({"'", binding.name, "'"});
  const bool uniform = binding.kind == BindingKind::uniform_buffer;
  return first_of(
      {check_limit(std::uint64_t{binding.set} + 1, "descriptor sets", limits.maxBoundDescriptorSets,
                   "maxBoundDescriptorSets"),
       check_limit(bytes, "bytes for " + name,
                   uniform ? limits.maxUniformBufferRange : limits.maxStorageBufferRange,
                   uniform ? "maxUniformBufferRange" : "maxStorageBufferRange")});
}

std::string check_bindings(const DeviceInfo& device, const SpecializedKernel& specialized) {
  std::uint64_t counts[std::size(kDescriptorLimits)] = {};
  for (const BindingInfo& binding : specialized.kernel.bindings) {
    if (binding.access == Access::unused) continue;
    if (binding.count == 0 && specialized.kernel.stage == Stage::compute) {
      return concat(
          {"has an array of descriptors, '", binding.name, "', whose length is not fixed"});
    }
    std::string problem = check_binding(device.limits(), binding, specialized.min_bytes(binding));
    if (!problem.empty()) return problem;
    for (std::size_t i = 0; i < std::size(counts); ++i) {
      if ((kDescriptorLimits[i].kinds & bit(binding.kind)) != 0) counts[i] += binding.count;
    }
  }
  for (std::size_t i = 0; i < std::size(counts); ++i) {
    const DescriptorLimit& row = kDescriptorLimits[i];
    std::string problem = check_limit(counts[i], row.what, device.limits().*row.limit, row.name);
    if (!problem.empty()) return problem;
  }
  return "";
}

std::string check_subgroups(const DeviceInfo& device, const SpecializedKernel& specialized) {
  if (specialized.kernel.stage != Stage::compute) return "";
  const std::uint32_t required = specialized.kernel.subgroup_size;
  // A profile need not say.
  if (required != 0 && (device.max_subgroup_size == 0 ||
                        !device.fixes_subgroup_size(specialized.kernel.vulkan_version))) {
    return concat({"needs subgroups of ", required, ", which the device does not promise",
                   device.max_subgroup_size == 0 ? "" : " to a kernel built for Vulkan 1.3"});
  }
  if (required != 0 && (required < device.min_subgroup_size ||
                        required > device.max_subgroup_size || !std::has_single_bit(required))) {
    return concat({"needs subgroups of ", required, ", and the device has powers of two from ",
                   device.min_subgroup_size, " to ", device.max_subgroup_size});
  }
  const std::uint32_t size = required != 0 ? required : device.subgroup_size;
  if (size != 0 && specialized.needs("cooperativeMatrix") &&
      specialized.workgroup_size(0) % size != 0) {
    return concat({"uses cooperative matrices, so its ", specialized.workgroup_size(0),
                   " threads along x must be a multiple of the subgroup size, ", size});
  }
  if (required == 0 || device.max_subgroups == 0) return "";
  return check_limit((invocations(specialized) + size - 1) / size, "subgroups in a workgroup",
                     device.max_subgroups, "maxComputeWorkgroupSubgroups");
}

std::string check_matrices(const DeviceInfo& device, const SpecializedKernel& specialized) {
  // A profile lists no shapes, and neither does a device for matrices that span a workgroup.
  if (device.matrix_shapes.empty() || specialized.needs("cooperativeMatrixWorkgroupScope"))
    return "";
  const bool flexible = device.has("cooperativeMatrixFlexibleDimensions");
  const auto fits = [&](std::uint32_t step, std::uint32_t size) {
    return flexible ? specialized.steps[step] % size == 0 : specialized.steps[step] == size;
  };
  for (const MatrixProduct& product : specialized.kernel.matrix_products) {
    const bool offered = std::ranges::any_of(device.matrix_shapes, [&](const MatrixShape& shape) {
      return fits(product.m, shape.m) && fits(product.n, shape.n) && fits(product.k, shape.k) &&
             product.a == shape.a && product.b == shape.b && product.c == shape.c &&
             product.result == shape.result;
    });
    if (offered) continue;
    return concat({"needs a ", specialized.steps[product.m], "x", specialized.steps[product.n], "x",
                   specialized.steps[product.k], " cooperative matrix product of ",
                   facts(product.a).name, " and ", facts(product.b).name, " into ",
                   facts(product.result).name, ", which the device lacks"});
  }
  return "";
}

const FieldInfo* push_integer(const KernelInfo& kernel, std::string_view name, std::size_t bytes) {
  const FieldInfo* field = kernel.push.empty() ? nullptr : find_named(kernel.push[0].parts, name);
  const bool fits = field != nullptr && field->size == bytes && facts(field->scalar).kind != 'f';
  return fits ? field : nullptr;
}

}  // namespace

const FieldInfo* chain_counter_of(const KernelInfo& kernel) {
  return push_integer(kernel, "chain_counter", sizeof(VkDeviceAddress));
}

ChainOffsets chain_offsets(const KernelInfo& kernel) {
  // The validation layer would see their hazards, and no barrier.
  if (!kernel.bindings.empty()) fail({kernel.name, ": a chained kernel cannot have bindings"});
  const auto offset_of = [&](const FieldInfo* field, std::string_view what) {
    if (field == nullptr) fail({kernel.name, ": a chained dispatch needs a push constant ", what});
    return field->offset;
  };
  return {offset_of(chain_counter_of(kernel), "chain_counter, an integer of 8 bytes"),
          offset_of(push_integer(kernel, "chain_count", sizeof(std::uint32_t)),
                    "chain_count, an integer of 4 bytes")};
}

std::string check_limit(std::uint64_t needed, std::string_view what, std::uint64_t limit,
                        std::string_view limit_name) {
  if (needed <= limit) return "";
  return concat(
      {"needs ", needed, " ", what, ", and the device allows ", limit, " (", limit_name, ")"});
}

// From SPIR-V 1.6 on, a driver may choose another size than the device's usual one unless it is
// told not to. Kernels and their launches rely on the usual one.
std::uint32_t subgroup_size_to_require(const DeviceInfo& device,
                                       const SpecializedKernel& specialized) {
  if (device.max_subgroups == 0) return 0;
  if (specialized.kernel.subgroup_size != 0) return specialized.kernel.subgroup_size;
  const bool uses_subgroups =
      specialized.needs("subgroupBasic") || specialized.needs("cooperativeMatrix");
  const bool fits =
      invocations(specialized) <= std::uint64_t{device.max_subgroups} * device.subgroup_size;
  const bool may_vary =
      device.subgroup_size_varies && specialized.kernel.vulkan_version >= VK_API_VERSION_1_3;
  return may_vary && uses_subgroups && fits ? device.subgroup_size : 0;
}

std::string why_not_compute(const KernelInfo& kernel) {
  if (kernel.stage == Stage::compute) return "";
  return concat({kernel.name, " is a shader of the ", name_of(kernel.stage),
                 " stage, and only compute kernels can be dispatched"});
}

SpecializedKernel::SpecializedKernel(const KernelInfo& of, std::span<const std::byte> given)
    : kernel(of), steps(of.steps.size()) {
  for (const ConstantInfo& constant : kernel.constants) {
    constants.push_back(bits_of(constant, given));
    if (constant.required && given_value(constant, given).is_set == 0) complete = false;
  }
  evaluate(kernel.steps.span(), constants, steps);
}

std::uint64_t SpecializedKernel::push_bytes() const {
  if (kernel.push.empty()) return 0;
  return kernel.push_sized_by != 0 ? steps[kernel.push_sized_by] : kernel.push[0].size;
}

bool SpecializedKernel::needs(std::string_view feature) const {
  return std::ranges::count(kernel.features.span(), feature, &Text::view) != 0;
}

}  // namespace shadergen::detail

namespace shadergen {

std::array<std::uint64_t, 3> workgroup_size(Kernel kernel, std::span<const std::byte> constants) {
  const detail::SpecializedKernel specialized(kernel.info(), constants);
  return {specialized.workgroup_size(0), specialized.workgroup_size(1),
          specialized.workgroup_size(2)};
}

std::string why_unsupported(const DeviceInfo& device, Kernel kernel,
                            std::span<const std::byte> constants) {
  std::string problem = detail::why_not_compute(kernel.info());
  return problem.empty() ? why_incompatible(device, kernel, constants) : problem;
}

std::string why_incompatible(const DeviceInfo& device, Kernel kernel,
                             std::span<const std::byte> constants) {
  using namespace detail;
  const SpecializedKernel specialized(kernel.info(), constants);
  for (const auto passes :
       {check_features, check_lengths, check_workgroup, check_blocks, check_bindings,
        check_locations, check_array_bytes, check_subgroups, check_matrices}) {
    const std::string problem = passes(device, specialized);
    if (!problem.empty()) return concat({kernel.name(), " ", problem});
  }
  return "";
}

}  // namespace shadergen
