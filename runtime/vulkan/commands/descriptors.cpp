#include "vulkan/commands/descriptors.hpp"

#include <algorithm>

#include "vulkan/memory/alignment.hpp"

namespace shadergen::detail {
namespace {

// By Resource::Kind.
constexpr std::string_view kResourceKindNames[] = {"nothing",   "a buffer", "an image",
                                                   "a sampler", "a value",  "a list"};

std::string_view name_of(Resource::Kind kind) { return kResourceKindNames[static_cast<int>(kind)]; }

constexpr std::uint64_t kFirstScratchBytes = 16 << 10;
constexpr std::uint64_t kFirstPoolDescriptors = 32;

// Sizes double up to a limit, so that short recordings are small and long ones allocate rarely.
std::uint64_t next_chunk(std::size_t chunks, std::uint64_t first) {
  constexpr std::size_t kMostDoublings = 8;
  return first << std::min(chunks, kMostDoublings);
}

}  // namespace

std::string Descriptors::BindingSite::text(MessageParts why) const {
  return concat({kernel.name, ": binding '", binding.name, "' (", shadergen::name_of(binding.kind),
                 ") ", concat(why)});
}

void Descriptors::BindingSite::refuse(MessageParts why) const { throw Error(text(why)); }
void Descriptors::BindingSite::unsupported(MessageParts why) const { throw Unsupported(text(why)); }

Descriptors::Descriptors(const std::shared_ptr<DeviceState>& device_state, Hazards& hazards)
    : device_state_(device_state),
      device_(device_state->device),
      limits_(device_.info.limits()),
      storage_mask_(limits_.minStorageBufferOffsetAlignment - 1),
      hazards_(hazards) {}

void Descriptors::prepare(const Pipeline& pipeline) {
  if (descriptors_.size() >= pipeline.descriptors) return;
  descriptors_.resize(pipeline.descriptors);
  uses_.resize(pipeline.descriptors);
}

void Descriptors::add_use(const BindingSite& site, const ResourceState& resource,
                          std::uint64_t begin, std::uint64_t end, VkImageLayout layout) {
  *next_use_++ = {hazards_.entry_for(resource), begin, end, writes(site.binding.access), layout};
}

const BufferState& Descriptors::checked_buffer(const BindingSite& site, const Resource& resource,
                                               VkFlags usage, std::uint64_t alignment) const {
  if (resource.kind != Resource::Kind::buffer) site.refuse({"was given ", name_of(resource.kind)});
  const auto& buffer = *static_cast<const BufferState*>(resource.object);
  if (buffer.device_state != device_state_) site.refuse({"was given a buffer of another device"});
  if ((buffer.usage & usage) == 0) site.refuse({"was given a buffer adopted without that usage"});
  if ((resource.offset & (alignment - 1)) != 0 && resource.size != 0) {
    site.refuse(
        {"starts at byte ", resource.offset, ", and the device needs a multiple of ", alignment});
  }
  return buffer;
}

VkDescriptorBufferInfo Descriptors::block(const BindingSite& site, const Resource& resource) {
  const BindingInfo& binding = site.binding;
  const bool uniform = binding.kind == BindingKind::uniform_buffer;
  if (uniform && resource.kind == Resource::Kind::value) return value(site, resource);
  const BufferState& buffer =
      uniform ? checked_buffer(site, resource, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT,
                               limits_.minUniformBufferOffsetAlignment)
              : checked_buffer(site, resource, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
                               limits_.minStorageBufferOffsetAlignment);
  if (resource.scalar != binding.scalar && resource.scalar != Scalar::none &&
      binding.scalar != Scalar::none) {
    site.refuse({"holds ", facts(binding.scalar).name, ", and was given a buffer of ",
                 facts(resource.scalar).name, "; `as<T>()` reinterprets one"});
  }
  if (resource.size < site.least_bytes) {
    site.refuse({"needs ", site.least_bytes, " bytes, and was given ", resource.size});
  }
  // Vulkan has no empty ranges. One byte holds no element of most arrays, and is nobody's data.
  if (resource.size == 0) return scratch(1, limits_.minStorageBufferOffsetAlignment);
  const std::uint64_t offset = resource.offset;
  const std::uint64_t size =
      uniform ? std::min(resource.size, align_up(site.least_bytes, kBufferSizeUnit))
              : resource.size;
  if (size > limits_.maxStorageBufferRange) {
    site.unsupported({"was given ", size, " bytes, and the device allows ",
                      limits_.maxStorageBufferRange, " (maxStorageBufferRange)"});
  }
  add_use(site, buffer, offset, offset + size);
  return {buffer.handle, offset, size};
}

VkDescriptorBufferInfo Descriptors::value(const BindingSite& site, const Resource& resource) {
  const std::uint64_t needed = site.least_bytes;
  if (resource.size < needed)
    site.refuse({"needs ", needed, " bytes, and was given ", resource.size});
  const VkDescriptorBufferInfo range =
      scratch(align_up(needed, kBufferSizeUnit), limits_.minUniformBufferOffsetAlignment);
  std::memcpy(scratch_.back()->memory->mapped() + range.offset, resource.object, needed);
  return range;
}

VkDescriptorBufferInfo Descriptors::scratch(std::uint64_t size, std::uint64_t alignment) {
  std::uint64_t offset = align_up(scratch_used_, alignment);
  if (scratch_.empty() || offset + size > scratch_.back()->size) {
    const std::uint64_t bytes = std::max(size, next_chunk(scratch_.size(), kFirstScratchBytes));
    scratch_.push_back(make_buffer(device_state_, bytes, MemoryUse::host));
    offset = 0;
  }
  scratch_used_ = offset + align_up(size, kBufferSizeUnit);
  return {scratch_.back()->handle, offset, size};
}

VkBufferView Descriptors::texels(const BindingSite& site, const Resource& resource) {
  const BindingInfo& binding = site.binding;
  const bool storage = binding.kind == BindingKind::storage_texel_buffer;
  const BufferState& buffer = checked_buffer(
      site, resource,
      storage ? VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT : VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT,
      limits_.minTexelBufferOffsetAlignment);
  const Format format = resource.format != Format::unknown ? resource.format : binding.format;
  if (format == Format::unknown) site.refuse({"declares no format: give one with `texels`"});
  site.check_format(format);
  const VkFormatFeatureFlags feature = storage ? VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT
                                               : VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT;
  if ((device_.format_properties(format).bufferFeatures & feature) == 0) {
    site.unsupported({"cannot be ", facts(format).name, " on this device"});
  }
  const std::uint64_t count = resource.size / facts(format).texel_bytes();
  if (count == 0 || count > limits_.maxTexelBufferElements) {
    site.unsupported({"was given ", count, " texels, and the device allows 1 to ",
                      limits_.maxTexelBufferElements});
  }
  add_use(site, buffer, resource.offset, resource.offset + resource.size);
  return buffer.texel_view(format, resource.offset, count * facts(format).texel_bytes());
}

void Descriptors::BindingSite::check_format(Format format) const {
  if (binding.format != Format::unknown && binding.format != format) {
    refuse({"is declared ", facts(binding.format).name, ", and was given ", facts(format).name});
  }
  if (facts(format).kind != facts(binding.scalar).kind) {
    refuse({"yields ", facts(binding.scalar).name, ", and was given ", facts(format).name});
  }
}

VkDescriptorImageInfo Descriptors::image(const BindingSite& site, const Resource& resource) {
  const BindingInfo& binding = site.binding;
  const auto sampler = std::bit_cast<VkSampler>(resource.offset);
  const bool bare_sampler = binding.kind == BindingKind::sampler;
  if (resource.kind != (bare_sampler ? Resource::Kind::sampler : Resource::Kind::image)) {
    site.refuse({"was given ", name_of(resource.kind)});
  }
  VkDescriptorImageInfo info{sampler != VK_NULL_HANDLE ? sampler : device_state_->default_sampler};
  if (bare_sampler) return info;

  const auto& state = *static_cast<const ImageState*>(resource.object);
  const bool storage = binding.kind == BindingKind::storage_image;
  if (state.device_state != device_state_) site.refuse({"was given an image of another device"});
  if (state.options.shape != binding.image_shape) {
    site.refuse({"is ", shadergen::name_of(binding.image_shape), ", and was given a ",
                 shadergen::name_of(state.options.shape), " image"});
  }
  site.check_format(state.options.format);
  if ((state.usage & (storage ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT)) == 0) {
    site.unsupported(
        {"was given a ", facts(state.options.format).name, " image that lacks that usage"});
  }
  if (binding.kind == BindingKind::combined_image_sampler && !state.filters_linearly &&
      sampler != VK_NULL_HANDLE && device_state_->samplers.is_linear(sampler)) {
    site.unsupported(
        {"has a linear sampler, and the device cannot filter ", facts(state.options.format).name});
  }
  images_.emplace_back(next_descriptor_, next_use_);
  add_use(site, state, 0, 1,
          storage ? VK_IMAGE_LAYOUT_GENERAL : VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
  info.imageView = state.view.get();
  return info;
}

// Comes once every resource is known to be of its binding's kind. Which elements of arrays of
// descriptors meet is known only on the device.
void Descriptors::check_samplers(const BindingSite& site, std::span<const Resource> given) const {
  const Resource& image = given[site.binding.slot];
  if (image.kind != Resource::Kind::image) return;
  const auto& state = *static_cast<const ImageState*>(image.object);
  if (state.filters_linearly) return;
  std::uint32_t paired = site.binding.samplers;
  for (const BindingInfo& binding : site.kernel.bindings) {
    if (binding.kind != BindingKind::sampler) continue;
    if ((paired & 1U) != 0 && given[binding.slot].kind == Resource::Kind::sampler &&
        device_state_->samplers.is_linear(std::bit_cast<VkSampler>(given[binding.slot].offset))) {
      site.unsupported({"is read through the linear sampler '", binding.name,
                        "', and the device cannot filter ", facts(state.options.format).name});
    }
    paired >>= 1;
  }
}

void Descriptors::add_all(const BindingSite& site, std::span<const Resource> given) {
  const BindingInfo& binding = site.binding;
  if (binding.slot >= given.size()) site.refuse({"is not bound"});
  std::span<const Resource> resources = given.subspan(binding.slot, 1);
  if (const Resource& list = resources[0]; list.kind == Resource::Kind::list) {
    resources = {static_cast<const Resource*>(list.object), static_cast<std::size_t>(list.size)};
  }
  if (resources.size() != binding.count)
    site.refuse({"takes a list of ", binding.count, " resources"});
  for (const Resource& resource : resources) {
    if (resource.kind == Resource::Kind::none) site.refuse({"is not bound"});
    if (is_buffer(binding.kind)) {
      next_descriptor_->buffer = block(site, resource);
    } else if (binding.kind >= BindingKind::uniform_texel_buffer) {
      next_descriptor_->texels = texels(site, resource);
    } else {
      next_descriptor_->image = image(site, resource);
    }
    ++next_descriptor_;
  }
}

std::span<ResourceUse> Descriptors::gather(const KernelInfo& kernel, const Pipeline& pipeline,
                                           std::span<const Resource> given,
                                           std::span<const ResourceUse> unbound) {
  images_.clear();
  uses_.resize(descriptors_.size() + unbound.size());
  next_descriptor_ = descriptors_.data();
  next_use_ = std::ranges::copy(unbound, uses_.data()).out;
  for (std::size_t i = 0; i < kernel.bindings.size(); ++i) {
    const BindingInfo& binding = kernel.bindings[i];
    if (binding.access != Access::unused)
      add_all({kernel, binding, pipeline.least_bytes[i]}, given);
  }
  if (!images_.empty()) {
    for (const BindingInfo& binding : kernel.bindings) {
      if (binding.samplers != 0) check_samplers({kernel, binding, 0}, given);
    }
  }
  return {uses_.data(), next_use_};
}

bool Descriptors::gather_plain(const Pipeline& pipeline, std::span<const Resource> given) {
  Descriptor* descriptor = descriptors_.data();
  ResourceUse* use = uses_.data();
  for (const PlainInput& input : pipeline.plain_inputs) {
    if (input.slot >= given.size()) [[unlikely]]
      return false;
    const Resource& resource = given[input.slot];
    const auto* buffer = static_cast<const BufferState*>(resource.object);
    const std::uint64_t offset = resource.offset;
    const std::uint64_t size = resource.size;
    if (resource.kind != Resource::Kind::buffer || buffer->storage_device != device_state_.get() ||
        (input.scalars >> static_cast<int>(resource.scalar) & 1U) == 0 ||
        size - input.least_bytes > input.spare_bytes || (offset & storage_mask_) != 0)
        [[unlikely]] {
      return false;
    }
    descriptor++->buffer = {buffer->handle, offset, size};
    *use++ = {hazards_.entry_for(*buffer), offset, offset + size, input.writes};
  }
  hazards_.before_plain({uses_.data(), use});
  return true;
}

void Descriptors::bind(VkCommandBuffer commands, const Pipeline& pipeline) {
  for (const auto& [descriptor, use] : images_) descriptor->image.imageLayout = use->layout;
  if (pipeline.pushes_descriptors) {
    push(commands, pipeline);
  } else if (pipeline.descriptors != 0) {
    bind_sets(commands, pipeline);
  }
}

VkDescriptorSet Descriptors::allocate_set(VkDescriptorSetLayout layout, std::uint32_t descriptors) {
  if (descriptors > pool_room_) {
    const auto room = std::max(
        descriptors, static_cast<std::uint32_t>(next_chunk(pools_.size(), kFirstPoolDescriptors)));
    std::array<VkDescriptorPoolSize, std::size(kBindingKindNames)> sizes{};
    for (std::size_t i = 0; i < sizes.size(); ++i)
      sizes[i] = {static_cast<VkDescriptorType>(i), room};
    pools_.push_back(device_.make(device_.vk.CreateDescriptorPool, device_.vk.DestroyDescriptorPool,
                                  {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                   .maxSets = room,
                                   .poolSizeCount = static_cast<std::uint32_t>(sizes.size()),
                                   .pPoolSizes = sizes.data()},
                                  "make a descriptor pool"));
    pool_room_ = room;
  }
  pool_room_ -= descriptors;
  const VkDescriptorSetAllocateInfo request{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                            .descriptorPool = pools_.back().get(),
                                            .descriptorSetCount = 1,
                                            .pSetLayouts = &layout};
  VkDescriptorSet set = VK_NULL_HANDLE;
  check(device_.vk.AllocateDescriptorSets(device_.handle(), &request, &set),
        "allocate a descriptor set");
  return set;
}

void Descriptors::bind_sets(VkCommandBuffer commands, const Pipeline& pipeline) {
  sets_.clear();
  for (std::size_t set = 0; set < pipeline.set_layouts.size(); ++set) {
    sets_.push_back(allocate_set(pipeline.set_layouts[set].get(), pipeline.descriptors));
    if (VkDescriptorUpdateTemplate form = pipeline.templates[set].get(); form != VK_NULL_HANDLE) {
      device_.vk.UpdateDescriptorSetWithTemplate(device_.handle(), sets_.back(), form,
                                                 descriptors_.data());
    }
  }
  device_.vk.CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.layout.get(),
                                   0, static_cast<std::uint32_t>(sets_.size()), sets_.data(), 0,
                                   nullptr);
}

}  // namespace shadergen::detail
