#include "execute/dispatch/interpreter.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <deque>

namespace shadergen::tool {
namespace {

// Buffers lie this far apart, so that no stray address reaches another.
constexpr uint64_t kAddressSpacing = uint64_t{1} << 40;

// As generous as the largest GPUs.
DeviceInfo interpreted_device() {
  DeviceInfo device{.name = "the sanitizer",
                    .vulkan_version = UINT32_MAX,
                    .max_allocation_bytes = UINT32_MAX,
                    .subgroup_size = sanitize::Specialization().subgroup_size,
                    .min_subgroup_size = sanitize::kMinSubgroupSize,
                    .max_subgroup_size = sanitize::kMaxSubgroupSize};
  for (const std::string_view feature : known_features()) device.features.emplace_back(feature);
  VkPhysicalDeviceLimits& limits = device.properties.limits;
  limits.maxComputeWorkGroupInvocations = 1024;
  std::ranges::fill(limits.maxComputeWorkGroupSize, limits.maxComputeWorkGroupInvocations);
  // The least that Vulkan promises, so that a grid folds as it would on a phone.
  std::ranges::fill(limits.maxComputeWorkGroupCount, 65535);
  limits.maxComputeSharedMemorySize = 256 << 10;
  for (uint32_t* limit :
       {&limits.maxPushConstantsSize, &limits.maxBoundDescriptorSets, &limits.maxUniformBufferRange,
        &limits.maxStorageBufferRange, &limits.maxPerStageDescriptorSamplers,
        &limits.maxPerStageDescriptorSampledImages, &limits.maxPerStageDescriptorStorageImages,
        &limits.maxPerStageDescriptorUniformBuffers, &limits.maxPerStageDescriptorStorageBuffers,
        &limits.maxPerStageResources}) {
    *limit = UINT32_MAX;
  }
  return device;
}

sanitize::Specialization specialization_of(const KernelInfo& kernel, const Call& call) {
  sanitize::Specialization result{kernel.entry_point.str()};
  if (kernel.subgroup_size != 0) result.subgroup_size = kernel.subgroup_size;
  for (const ConstantInfo& constant : kernel.constants) {
    const ConstantValue value = detail::given_value(constant, call.constants);
    if (value.is_set != 0) {
      result.constants[constant.id] = value.bits;
    } else if (constant.required) {
      fail(Location{}, "{}: the constant '{}' has no default, and was not set", kernel.name.view(),
           constant.name.view());
    }
  }
  return result;
}

std::optional<sanitize::ChainLink> chain_link_of(const KernelInfo& kernel) {
  if (detail::chain_counter_of(kernel) == nullptr) return std::nullopt;
  const auto [counter, count] = detail::chain_offsets(kernel);
  return {{counter, count}};
}

std::optional<sanitize::Image> image_of(const BoundArray& array) {
  if (array.texels != Format::unknown) {
    const auto texels = array.initial.bytes.size() / facts(array.texels).texel_bytes();
    return {{array.texels, ImageShape::d1, {static_cast<uint32_t>(texels), 1, 1}}};
  }
  if (!array.image) return std::nullopt;
  const auto& [format, shape, extent] = *array.image;
  const bool solid = shape == ImageShape::d3;
  return {{format,
           shape,
           {extent.width, extent.height, solid ? extent.depth : 1},
           solid ? 1 : extent.depth}};
}

sanitize::Sampler sampler_of(const SamplerOptions& options) {
  const bool linear = options.filter == VK_FILTER_LINEAR;
  const auto mode = static_cast<sanitize::AddressMode>(options.address_mode);
  return {.linear = linear, .linear_minified = linear, .address = {mode, mode, mode}};
}

// The memory of a workload, while its dispatches run.
class HostWorkload {
 public:
  HostWorkload(const Workload& workload, const DeviceInfo& device)
      : device_(device), arrays_(arrays_of(workload.dispatches)) {
    for (const SharedArray& array : arrays_) {
      Array& values = values_.emplace_back(array->initial);
      sanitize::Memory& memory = add_memory(array->name, values.bytes);
      memory.is_output = !array->is_scratch;
      if (array->poisoned && workload.zeros_for_poison) std::ranges::fill(values.bytes, '\0');
      if (array->poisoned)
        memory.uninitialised.assign(values.bytes.size(), !workload.zeros_for_poison);
    }
  }

  sanitize::Result run(const Dispatch& dispatch, const sanitize::Options& options) {
    const KernelInfo& kernel = dispatch.info();
    NamedArguments arguments = dispatch.arguments();
    check(dispatch, arguments.call());
    for (const auto& [field, array] : dispatch.addresses)
      set_address(arguments, field, (index_of(array) + 1) * kAddressSpacing);
    const Call call = arguments.call();
    sanitize::Dispatch launch{.push = call.push,
                              .descriptors = descriptors_of(dispatch, call),
                              .chain = chain_link_of(kernel)};
    std::ranges::copy(dispatch.groups(), launch.groups.begin());
    launch.find_address = [&](uint64_t address) -> sanitize::AddressRange {
      const uint64_t number = address / kAddressSpacing;
      if (number == 0 || number > arrays_.size()) return {};
      return {number * kAddressSpacing, &memories_[number - 1]};
    };
    return sanitize::run({kernel.spirv.span(), specialization_of(kernel, call)}, launch, options);
  }

  Array values_of(const SharedArray& array) const { return values_[index_of(array)]; }

 private:
  void check(const Dispatch& dispatch, const Call& call) const {
    const std::string_view name = dispatch.info().name.view();
    if (const std::string lack = why_unsupported(device_, dispatch.info(), call.constants);
        !lack.empty()) {
      throw Unsupported(lack);
    }
    if (std::ranges::max(dispatch.groups()) > INT32_MAX)
      throw Unsupported(fmt::format("{} needs more workgroups than any device allows", name));
    if (const auto unbound = dispatch.unbound(); !unbound.empty())
      fail(Location{}, "{}: binding '{}' is not bound", name, unbound[0]);
  }

  size_t index_of(const SharedArray& array) const {
    return static_cast<size_t>(std::ranges::find(arrays_, array) - arrays_.begin());
  }

  sanitize::Memory& add_memory(const std::string& name, std::string& bytes) {
    return memories_.emplace_back(sanitize::Memory{name, std::as_writable_bytes(std::span(bytes))});
  }

  std::vector<sanitize::Descriptor> descriptors_of(const Dispatch& dispatch, const Call& call) {
    std::vector<sanitize::Descriptor> all;
    for (const BindingInfo& binding : dispatch.info().bindings) {
      for (uint32_t element = 0; const auto& [array, sampler] : dispatch.descriptors_of(binding)) {
        sanitize::Descriptor& added = all.emplace_back(sanitize::Descriptor{
            .set = binding.set, .binding = binding.binding, .element = element++});
        if (binding.kind <= BindingKind::combined_image_sampler)
          added.sampler = sampler_of(sampler.value_or(SamplerOptions()));
        if (!array) continue;
        added.memory = &memories_[index_of(array)];
        added.image = image_of(*array);
      }
      const Resource& block = call.resources[binding.slot];
      if (block.kind != Resource::Kind::value) continue;
      std::string& bytes =
          uniforms_.emplace_back(static_cast<const char*>(block.object), block.size);
      all.push_back({.set = binding.set,
                     .binding = binding.binding,
                     .memory = &add_memory(binding.name.str(), bytes)});
    }
    return all;
  }

  const DeviceInfo& device_;
  std::vector<SharedArray> arrays_;
  std::deque<Array> values_;  // of each array
  std::deque<std::string> uniforms_;
  std::deque<sanitize::Memory> memories_;  // of the arrays, and then of the uniforms
};

}  // namespace

Interpreter::Interpreter(unsigned jobs) : device_(interpreted_device()), jobs_(jobs) {}

RunOutput Interpreter::run(const Workload& workload) {
  using Clock = std::chrono::steady_clock;
  const auto started = Clock::now();
  HostWorkload host(workload, device_);
  RunOutput output;
  for (const Dispatch& dispatch : workload.dispatches) {
    std::ranges::move(host.run(dispatch, {.threads = jobs_}).findings,
                      std::back_inserter(output.findings));
  }
  for (const SharedArray& array : workload.wanted)
    output.arrays[array].values = host.values_of(array);
  output.seconds = std::chrono::duration<double>(Clock::now() - started).count();
  return output;
}

std::optional<Note> Interpreter::trace_non_finite(const Workload& workload) {
  HostWorkload host(workload, device_);
  for (const Dispatch& dispatch : workload.dispatches) {
    const sanitize::Result result =
        host.run(dispatch, {.threads = jobs_, .trace_non_finite = true});
    if (result.first_non_finite)
      return to_note(*result.first_non_finite, dispatch.info().name.view());
  }
  return std::nullopt;
}

}  // namespace shadergen::tool
