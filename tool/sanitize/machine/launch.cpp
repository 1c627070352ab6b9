#include "sanitize/machine/launch.hpp"

#include <cstring>
#include <numeric>

#include "sanitize/machine/texels.hpp"

namespace shadergen::tool::sanitize {
namespace {

uint32_t common_granule(uint32_t granule, uint64_t offset) {
  return static_cast<uint32_t>(std::gcd<uint64_t>(granule, offset));
}

bool overlap(const View& a, const View& b) {
  return a.memory == b.memory && a.offset < b.offset + b.size && b.offset < a.offset + a.size;
}

}  // namespace

Grid::Grid(const Dispatch& dispatch, uint64_t limit, bool from_the_start)
    : counts_(dispatch.groups),
      base_(dispatch.base_group),
      total_(apply(Operator::product, uint64_t{counts_[0]} * counts_[1], counts_[2], 0)),
      size_(limit != 0 ? std::min(limit, total_) : total_) {
  if (is_whole() || from_the_start) return;
  std::set<uint64_t> chosen;
  const auto choose = [&](uint64_t number) {
    if (chosen.size() < size_ && number < total_) chosen.insert(number);
  };
  const std::array<uint64_t, 3> strides{1, counts_[0], uint64_t{counts_[0]} * counts_[1]};
  // Races between workgroups are most often between neighbours.
  choose(0);
  choose(total_ - 1);
  for (const uint64_t stride : strides) choose(stride);
  for (size_t axis = 0; axis < strides.size(); ++axis) {
    const uint64_t far_end = (counts_[axis] - 1) * strides[axis];
    choose(far_end);
    choose(total_ - 1 - far_end);
  }
  for (const uint64_t stride : strides) choose(total_ - 1 - stride);
  const uint64_t pairs = (size_ - chosen.size() + 1) / 2;
  for (uint64_t i = 0; i < pairs; ++i) {
    // The offset keeps the spread from falling in step with the rows of the grid.
    const uint64_t gap = total_ / pairs;
    const uint64_t number = i * gap + (gap / 2 + i * 7919) % gap;
    choose(number);
    choose(number + 1);
  }
  for (uint64_t number = 0; chosen.size() < size_; ++number) choose(number);
  chosen_.assign(chosen.begin(), chosen.end());
}

Triple Grid::operator[](uint64_t ordinal) const {
  uint64_t number = chosen_.empty() ? ordinal : chosen_[ordinal];
  Triple id = base_;
  for (size_t axis = 0; axis < id.size(); number /= counts_[axis++]) {
    id[axis] += static_cast<uint32_t>(number % counts_[axis]);
  }
  return id;
}

Launch::Launch(const Code& kernel, const Dispatch& work, const Options& settings,
               const Grid& groups, Lessons& lessons)
    : code(kernel),
      dispatch(work),
      options(settings),
      grid(groups),
      is_parallel(!lessons.in_order),
      limit(groups.size()),
      lessons_(lessons),
      written_(lessons.written),
      push_(work.push.begin(), work.push.end()),
      views_(kernel.resources.size()),
      resource_of_(kernel.resources.size()) {
  if (dispatch.chain) join_chain(*dispatch.chain);
  std::iota(resource_of_.begin(), resource_of_.end(), 0);
  for (uint32_t i = 0; i < code.resources.size(); ++i) {
    const Resource& resource = code.resources[i];
    views_[i].name = resource.name;
    if (resource.is_push) {
      views_[i].data = push_.data();
      // Valid SPIR-V never stores there.
      views_[i].size = resource.written ? 0 : push_.size();
    } else if (resource.storage != Storage::shared) {
      for (const Descriptor& descriptor : dispatch.descriptors) {
        if (descriptor.set == resource.set && descriptor.binding == resource.binding) {
          bind(i, descriptor);
        }
      }
    }
  }
  add_shadows();
}

void Launch::join_chain(const ChainLink& link) {
  Chain joined;
  if (link.counter_offset + sizeof joined.counter > push_.size() ||
      link.count_offset + sizeof joined.count > push_.size()) {
    fail(Location{}, "the push constants end before chain_counter or chain_count");
  }
  std::memcpy(&joined.counter, &push_[link.counter_offset], sizeof joined.counter);
  std::memcpy(&joined.count, &push_[link.count_offset], sizeof joined.count);
  joined.count += Chain::kEarlierWorkgroups;
  std::memcpy(&push_[link.count_offset], &joined.count, sizeof joined.count);
  chain = joined;
}

View Launch::view_of(Memory* memory, uint64_t offset, uint64_t size) const {
  if (memory == nullptr) return {};
  const size_t bytes = memory->bytes.size();
  if (!memory->uninitialised.empty() && memory->uninitialised.size() != bytes) {
    fail(Location{}, "the memory '{}' has {} bytes, but flags for {}", memory->name, bytes,
         memory->uninitialised.size());
  }
  offset = std::min<uint64_t>(offset, bytes);
  return {.data = memory->bytes.data() + offset,
          .size = std::min(size, bytes - offset),
          .flags = memory->uninitialised.empty() ? nullptr : memory->uninitialised.data() + offset,
          .offset = offset,
          .memory = memory,
          .name = memory->name};
}

void Launch::bind(uint32_t resource, const Descriptor& descriptor) {
  const Resource& declared = code.resources[resource];
  View view = view_of(descriptor.memory, descriptor.offset, descriptor.size);
  view.descriptor = &descriptor;
  view.name = declared.name;
  view.robust = descriptor.robust || (declared.storage == Storage::image ? options.robust_images
                                                                         : options.robust_buffers);
  if (const std::optional<Image>& image = descriptor.image; image && view.memory != nullptr) {
    if (image->format == Format::unknown) {
      fail(Location{}, "the sanitizer does not support the format of the image '{}'", view.name);
    }
    const uint64_t bytes =
        mip_level(*image, image->levels).first * facts(image->format).texel_bytes();
    if (bytes > view.size) {
      fail(Location{}, "the image '{}' takes {} bytes, and its memory has {}", view.name, bytes,
           view.size);
    }
  }
  uint32_t number = resource;
  if (descriptor.element != 0) {
    number = spirv::word(views_.size());
    views_.emplace_back();
    resource_of_.push_back(resource);
  }
  views_[number] = view;
  elements_[{resource, descriptor.element}] = number;
}

Shadow* Launch::shadow_of(Memory& memory, uint32_t granule, Storage storage) {
  const bool may_restart = is_parallel || code.writes_addresses;
  const Shadow::Settings settings{memory.bytes.size(), granule, storage, is_parallel,
                                  may_restart ? &memory : nullptr};
  return &shadows_.try_emplace(&memory, settings).first->second;
}

void Launch::add_shadows() {
  std::vector<const View*> written;
  for (size_t i = 0; i < views_.size(); ++i) {
    if (views_[i].memory && code.resources[resource_of_[i]].written) written.push_back(&views_[i]);
  }
  std::vector<size_t> watched;
  std::map<const Memory*, uint32_t> granules;
  for (size_t i = 0; i < views_.size(); ++i) {
    const View& view = views_[i];
    if (!written_.contains(view.memory) &&
        std::ranges::none_of(written, [&](const View* other) { return overlap(view, *other); })) {
      continue;
    }
    watched.push_back(i);
    uint32_t& granule = granules.try_emplace(view.memory, code.address_granule).first->second;
    granule =
        common_granule(std::min(granule, code.resources[resource_of_[i]].granule), view.offset);
    if (const std::optional<Image>& image = view.descriptor->image) {
      granule = common_granule(granule, facts(image->format).texel_bytes());
    }
  }
  for (const size_t i : watched) {
    View& view = views_[i];
    view.shadow =
        shadow_of(*view.memory, granules[view.memory], code.resources[resource_of_[i]].storage);
  }
}

std::optional<uint32_t> Launch::element_view(uint32_t resource, uint32_t element) const {
  const auto found = elements_.find({resource, element});
  return found != elements_.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<View> Launch::find_address(uint64_t address) {
  const std::lock_guard lock(mutex_);
  if (const auto after = addressed_.upper_bound(address); after != addressed_.begin()) {
    const View& view = std::prev(after)->second;
    if (address - view.address < view.size) return view;
  }
  const AddressRange range =
      dispatch.find_address ? dispatch.find_address(address) : AddressRange{};
  View view = view_of(range.memory, range.offset, range.size);
  view.address = range.address;
  if (address - view.address >= view.size) return std::nullopt;
  if (written_.contains(view.memory) || shadows_.contains(view.memory)) {
    const uint32_t granule = common_granule(code.address_granule, view.address - view.offset);
    view.shadow = shadow_of(*view.memory, granule, Storage::buffer);
  }
  return addressed_[view.address] = view;
}

void Launch::restart() {
  must_restart_ = true;
  limit = 0;
  throw Restart{};
}

void Launch::restart_in_order() {
  const std::lock_guard lock(mutex_);
  lessons_.in_order = true;
  restart();
}

void Launch::restart_with_written(const Memory* memory) {
  const std::lock_guard lock(mutex_);
  lessons_.written.insert(memory);
  restart();
}

void Launch::undo_writes() {
  for (auto& [memory, shadow] : shadows_) shadow.restore();
}

}  // namespace shadergen::tool::sanitize
