#include "sanitize/layer/bindings.hpp"

#include <algorithm>

namespace shadergen::tool::layer {
namespace {

constexpr VkFlags kMayBeUnused = VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT |
                                 VK_DESCRIPTOR_BINDING_UPDATE_UNUSED_WHILE_PENDING_BIT |
                                 VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT;

VkFlags buffer_usage_for(VkDescriptorType type) {
  switch (type) {
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
      return VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT;
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
      return VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT;
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
      return VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT;
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC:
    case VK_DESCRIPTOR_TYPE_MUTABLE_EXT:
      return VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
    default:
      return 0;
  }
}

bool is_robust(const Robustness& robust, VkDescriptorType type) {
  if (settings().ignore_robust_access) return false;
  constexpr VkFlags kStorage =
      VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT;
  const VkFlags usage = buffer_usage_for(type);
  if (usage == 0) return robust.images;
  return (usage & kStorage) != 0 ? robust.storage_buffers : robust.uniform_buffers;
}

class BindingFinder {
 public:
  explicit BindingFinder(const Kernel& kernel) : kernel_(kernel) {}

  void add_binding(const BoundSet& bound, uint32_t set, uint32_t number, Access access) {
    const auto found = bound.set->layout->bindings.find(number);
    if (found == bound.set->layout->bindings.end()) return;
    const LayoutBinding& binding = found->second;
    is_read_ = access == Access::read || access == Access::read_write;
    is_optional_ = (binding.flags & kMayBeUnused) != 0;
    if ((binding.flags & VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT) != 0) {
      result_.is_late = true;
      result_.late_usage |= buffer_usage_for(binding.type);
    }
    if (binding.type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) {
      std::vector<std::byte> block = bound.set->inline_blocks[number];
      block.resize(binding.count);
      result_.bound.push_back({{.set = set, .binding = number}, {}, std::move(block)});
      return;
    }
    std::map<uint32_t, Slot>& slots = bound.set->slots[number];
    // An immutable sampler needs no write.
    if (binding.type == VK_DESCRIPTOR_TYPE_SAMPLER) {
      for (uint32_t i = 0; i < binding.immutable_samplers.size(); ++i) slots[i];
    }
    for (const auto& [element, slot] : slots) {
      Bound one{{.set = set, .binding = number, .element = element}};
      one.descriptor.robust = slot.is_null || is_robust(kernel_.robust, slot.type);
      add_sampler(one, binding.immutable_samplers.empty() ? slot.sampler
                                                          : binding.immutable_samplers[element]);
      const size_t dynamic = binding.first_dynamic_offset + element;
      const uint32_t offset = is_dynamic(slot.type) && dynamic < bound.dynamic_offsets.size()
                                  ? bound.dynamic_offsets[dynamic]
                                  : 0;
      const bool is_there = slot.is_null || slot.type == VK_DESCRIPTOR_TYPE_SAMPLER ||
                            (buffer_usage_for(slot.type) != 0 ? add_buffer(one, slot.buffer, offset)
                                                              : add_image(one, slot));
      if (is_there) result_.bound.push_back(std::move(one));
    }
  }

  Bindings finish() {
    if (sampled_levels_ > 1 &&
        (changes_level_ || max_level_ < static_cast<float>(sampled_levels_ - 1)))
      throw Skip{"a sampler biases or clamps the mip level"};
    return std::move(result_);
  }

 private:
  void add_sampler(Bound& one, const std::shared_ptr<const Sampler>& sampler) {
    if (!sampler) return;
    if (!sampler->unsupported.empty()) throw Skip{sampler->unsupported};
    one.descriptor.sampler = sampler->state;
    changes_level_ |= sampler->changes_level;
    max_level_ = std::min(max_level_, sampler->max_level);
  }

  bool add_buffer(Bound& one, const BufferView& view, uint32_t dynamic_offset) {
    const std::shared_ptr<Buffer> buffer = view.buffer.lock();
    if (!buffer || !buffer->is_usable()) return false;
    CopySource source = part_of(buffer, view.offset + dynamic_offset, view.size);
    if (view.format != VK_FORMAT_UNDEFINED) {
      const Format format = format_of(view.format);
      if (format == Format::unknown) throw Skip{unknown_format(view.format)};
      const auto texels = static_cast<uint32_t>(source.range.size / facts(format).texel_bytes());
      one.descriptor.image = {format, ImageShape::d1, {texels, 1, 1}};
    }
    one.range = source.range;
    source.is_read = is_read_;
    source.is_optional = is_optional_;
    result_.sources.push_back(std::move(source));
    return true;
  }

  bool add_image(Bound& one, const Slot& slot) {
    const std::shared_ptr<const ImageView> view = slot.view.lock();
    if (!view) return false;
    if (!view->unsupported.empty()) throw Skip{view->unsupported};
    const std::shared_ptr<Image> image = view->image.lock();
    if (!image || image->is_destroyed()) return false;
    if (!image->is_usable()) throw Skip{"an image is bound to memory that the layer has not seen"};
    // A transition from the wrong layout would spoil the program's image.
    if (is_optional_ && slot.layout != VK_IMAGE_LAYOUT_GENERAL) {
      throw Skip{"an image that may go unused is in a layout that the layer cannot be sure of"};
    }
    one.descriptor.image = view->texels;
    one.range = view->range;
    if (slot.type != VK_DESCRIPTOR_TYPE_STORAGE_IMAGE)
      sampled_levels_ = std::max(sampled_levels_, view->texels.levels);
    for (const Subresource& part : view->subresources) {
      result_.sources.push_back(
          {part.range, is_read_, is_optional_, nullptr, image, part, slot.layout});
    }
    return true;
  }

  const Kernel& kernel_;
  Bindings result_;
  bool is_read_ = true;
  bool is_optional_ = false;
  uint32_t sampled_levels_ = 1;
  bool changes_level_ = false;
  float max_level_ = VK_LOD_CLAMP_NONE;
};

}  // namespace

Bindings find_bindings(const Kernel& kernel, const std::vector<BoundSet>& sets) {
  BindingFinder finder(kernel);
  for (const auto& [place, access] : kernel.bindings) {
    const auto [set, binding] = place;
    if (set < sets.size() && sets[set].set && sets[set].set->layout)
      finder.add_binding(sets[set], set, binding, access);
  }
  return finder.finish();
}

CopySource part_of(std::shared_ptr<Buffer> buffer, uint64_t offset, uint64_t size) {
  if (!buffer || !buffer->can_be_copied) throw Skip{"a buffer cannot be copied"};
  const Range whole = buffer->range;
  offset = std::min(offset, whole.size);
  return {.range = {whole.space, whole.offset + offset, std::min(size, whole.size - offset)},
          .buffer = std::move(buffer)};
}

}  // namespace shadergen::tool::layer
