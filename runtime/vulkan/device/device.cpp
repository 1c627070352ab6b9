#include <algorithm>

#include "vulkan/commands/queue.hpp"
#include "vulkan/device/selection.hpp"

namespace shadergen {
namespace {

// A transfer goes through host memory in pieces of this size.
constexpr std::uint64_t kStagingBytes = std::uint64_t{32} << 20;

// The range's memory, if the host has it mapped.
const detail::MemoryRegion* mapped_region(const detail::DeviceState& device_state,
                                          const BufferRange& range) {
  const detail::BufferState& state = detail::state_of(range);
  const bool own = state.device_state.get() == &device_state && state.memory;
  return own && state.memory->mapped() != nullptr ? state.memory.get() : nullptr;
}

// A flush would also write back the host's stale copy of the rest of an atom.
bool covers_whole_atoms(const BufferRange& range, const detail::MemoryRegion& region) {
  const std::uint64_t end = range.offset_bytes() + range.size_bytes();
  return range.offset_bytes() % region.block->atom == 0 &&
         (end % region.block->atom == 0 || end == detail::state_of(range).size);
}

void require_equal_sizes(std::uint64_t host, std::uint64_t device) {
  if (host != device) {
    detail::fail(
        {"cannot transfer between ", host, " bytes on the host and ", device, " on the device"});
  }
}

// Calls `move(offset, staged, part)` for each piece of the range.
void for_each_staged_piece(const Buffer<>& staging, const BufferRange& range, const auto& move) {
  const std::uint64_t size = range.size_bytes();
  for (std::uint64_t offset = 0; offset < size; offset += staging.size()) {
    const std::uint64_t count = std::min(size - offset, staging.size());
    move(static_cast<std::size_t>(offset), staging.slice(0, count),
         range.as<std::byte>().slice(offset, count));
  }
}

// Submitted work holds on to what it uses, so memory that has run out may only have to be waited
// for.
auto retrying_when_full(detail::Queue& queue, const auto& make) {
  queue.collect();
  try {
    return make();
  } catch (const OutOfMemory&) {
    if (!queue.wait_idle()) throw;
  }
  return make();
}

}  // namespace

std::vector<DeviceInfo> list_devices(const DeviceOptions& options) {
  std::vector<DeviceInfo> all;
  for (detail::RankedDevice& ranked : detail::rank_devices(detail::Instance(options), options)) {
    all.push_back(std::move(ranked.info));
  }
  return all;
}

Device::Device(const DeviceOptions& options)
    : device_state_(std::make_shared<detail::DeviceState>(options)),
      queue_(std::make_shared<detail::Queue>(device_state_)) {}

template <int>
Device::Device(const AdoptedDevice& adopted)
    : device_state_(std::make_shared<detail::DeviceState>(adopted)),
      queue_(std::make_shared<detail::Queue>(device_state_)) {}

template Device::Device(const AdoptedDevice&);

Device::Device(Device&&) noexcept = default;

Device& Device::operator=(Device&& other) noexcept {
  Device old(std::move(other));
  std::swap(device_state_, old.device_state_);
  std::swap(queue_, old.queue_);
  return *this;
}

Device::~Device() {
  try {
    if (device_state_) save_pipeline_cache();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // It costs the next run some time, and nothing else.
  }
}

const DeviceInfo& Device::info() const { return device_state_->device.info; }
const AdoptedDevice& Device::handles() const { return device_state_->device.handles; }

DeviceStatistics Device::statistics() const {
  DeviceStatistics statistics;
  device_state_->allocator.count(statistics);
  device_state_->pipelines.count(statistics);
  return statistics;
}

std::string Device::why_unsupported(Kernel kernel, std::span<const std::byte> constants) const {
  return shadergen::why_unsupported(info(), kernel, constants);
}

std::array<std::uint32_t, 3> Device::prepare(Kernel kernel, std::span<const std::byte> constants) {
  return device_state_->pipelines.get(kernel.info(), constants).workgroup_size;
}

std::vector<PipelineStatistic> Device::pipeline_statistics(
    Kernel kernel, std::span<const std::byte> constants) const {
  return device_state_->pipelines.statistics(kernel.info(), constants);
}

std::shared_ptr<detail::BufferState> Device::make_buffer(std::uint64_t count,
                                                         std::size_t element_bytes, Memory memory) {
  const std::uint64_t bytes = apply(Operator::product, count, element_bytes, 0);
  const auto use = memory == Memory::host ? detail::MemoryUse::host : detail::MemoryUse::device;
  return retrying_when_full(*queue_,
                            [&] { return detail::make_buffer(device_state_, bytes, use); });
}

Buffer<> Device::readback_buffer(std::uint64_t size) {
  auto state = retrying_when_full(*queue_, [&] {
    return detail::make_buffer(device_state_, size, detail::MemoryUse::readback);
  });
  const BufferRange all(state.get(), size);
  return {all, std::move(state)};
}

std::shared_ptr<detail::BufferState> Device::adopt_buffer(VkBuffer buffer, std::uint64_t size,
                                                          VkBufferUsageFlags usage) {
  return detail::adopt_buffer(device_state_, buffer, size, usage);
}

Image Device::image(const ImageOptions& options) {
  auto state =
      retrying_when_full(*queue_, [&] { return detail::make_image(device_state_, options); });
  queue_->initialise_image(state);
  return Image(std::move(state));
}

Image Device::adopt(const AdoptedImage& adopted) {
  return Image(detail::adopt_image(device_state_, adopted));
}

Sampler Device::sampler(const SamplerOptions& options) {
  return {device_state_->samplers.get(options)};
}

// On an adopted device the application's own work may be using a buffer, which only a submission
// waits for.
void Device::write(std::span<const std::byte> bytes, const BufferRange& to) {
  require_equal_sizes(bytes.size(), to.size_bytes());
  const detail::MemoryRegion* region = mapped_region(*device_state_, to);
  if (region == nullptr || device_state_->device.adopted || !covers_whole_atoms(to, *region))
    return write_staged(bytes, to);
  wait_idle();
  region->write(to.offset_bytes(), bytes);
}

// The buffer is new, so a direct write has nothing to wait for.
void Device::write_unused(std::span<const std::byte> bytes, const BufferRange& to) {
  const detail::MemoryRegion* region = mapped_region(*device_state_, to);
  region != nullptr ? region->write(0, bytes) : write_staged(bytes, to);
}

void Device::write_staged(std::span<const std::byte> bytes, const BufferRange& to) {
  for_each_staged_piece(
      buffer(std::min(to.size_bytes(), kStagingBytes), Memory::host), to,
      [&](std::size_t offset, const BufferView<std::byte>& staged, const BufferRange& part) {
        std::ranges::copy(bytes.subspan(offset, staged.mapped().size()), staged.mapped().data());
        record().copy(staged, part).submit().wait();
      });
}

// The host reads uncached memory so slowly that a copy on the device to cached memory pays.
void Device::read(const BufferRange& from, std::span<std::byte> bytes) {
  require_equal_sizes(bytes.size(), from.size_bytes());
  const detail::MemoryRegion* region = mapped_region(*device_state_, from);
  if (region != nullptr && region->block->cached && !device_state_->device.adopted) {
    wait_idle();
    return region->read(from.offset_bytes(), bytes);
  }
  for_each_staged_piece(
      readback_buffer(std::min(from.size_bytes(), kStagingBytes)), from,
      [&](std::size_t offset, const BufferView<std::byte>& staged, const BufferRange& part) {
        record().copy(part, staged).submit().wait();
        detail::state_of(staged).memory->read(
            0, bytes.subspan(offset, static_cast<std::size_t>(staged.size())));
      });
}

void Device::write(std::span<const std::byte> bytes, const ImageView& to) {
  require_equal_sizes(bytes.size(), to.size_bytes());
  const auto staging = buffer(bytes.size(), Memory::host);
  std::ranges::copy(bytes, staging.mapped().data());
  record().copy(staging, to).submit().wait();
}

void Device::read(const ImageView& from, std::span<std::byte> bytes) {
  require_equal_sizes(bytes.size(), from.size_bytes());
  const auto staging = readback_buffer(bytes.size());
  record().copy(from, staging).submit().wait();
  detail::state_of(staging).memory->read(0, bytes);
}

Commands Device::record(const RecordOptions& options) {
  if (options.trace) detail::require_timestamps(device_state_->device);
  return Commands(std::make_shared<detail::Recording>(device_state_, queue_, options));
}
void Device::wait_idle() { queue_->wait_idle(); }
void Device::save_pipeline_cache() { device_state_->pipelines.save(); }

}  // namespace shadergen
