#include <algorithm>

#include "vulkan/commands/queue.hpp"
#include "vulkan/device/selection.hpp"

namespace shadergen {
namespace {

// A transfer goes through host memory in pieces of this size.
constexpr std::uint64_t kStagingBytes = std::uint64_t{32} << 20;

// Where the host can reach the range directly, at full speed, or null. On an adopted device the
// application's own work may be using it, which only a submission waits for.
std::byte* direct_access(const detail::DeviceState& device_state, const BufferRange& range) {
  const detail::BufferState& state = detail::state_of(range);
  if (state.device_state.get() != &device_state || device_state.device.adopted || !state.memory)
    return nullptr;
  const bool fast = state.kind == Memory::host || state.memory->block->cached;
  return fast && state.memory->mapped() != nullptr ? state.memory->mapped() + range.offset_bytes()
                                                   : nullptr;
}

void require_equal_sizes(std::uint64_t host, std::uint64_t device) {
  if (host != device) {
    detail::fail(
        {"cannot transfer between ", host, " bytes on the host and ", device, " on the device"});
  }
}

// Calls `move(offset, staged, part)` for each piece of the range.
void for_each_staged_piece(Device& device, const BufferRange& range, const auto& move) {
  const std::uint64_t size = range.size_bytes();
  const auto staging = device.buffer(std::min(size, kStagingBytes), Memory::host);
  for (std::uint64_t offset = 0; offset < size; offset += kStagingBytes) {
    const std::uint64_t count = std::min(size - offset, kStagingBytes);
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

std::shared_ptr<detail::BufferState> Device::make_buffer(std::uint64_t count,
                                                         std::size_t element_bytes, Memory memory) {
  const std::uint64_t bytes = apply(Operator::product, count, element_bytes, 0);
  return retrying_when_full(*queue_,
                            [&] { return detail::make_buffer(device_state_, bytes, memory); });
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

void Device::write(std::span<const std::byte> bytes, const BufferRange& to) {
  require_equal_sizes(bytes.size(), to.size_bytes());
  if (direct_access(*device_state_, to) != nullptr) wait_idle();
  write_unused(bytes, to);
}

// Nothing that was submitted uses the buffer, so a direct write has nothing to wait for.
void Device::write_unused(std::span<const std::byte> bytes, const BufferRange& to) {
  if (std::byte* mapped = direct_access(*device_state_, to)) {
    std::ranges::copy(bytes, mapped);
    return;
  }
  for_each_staged_piece(
      *this, to,
      [&](std::size_t offset, const BufferView<std::byte>& staged, const BufferRange& part) {
        std::ranges::copy(bytes.subspan(offset, staged.mapped().size()), staged.mapped().data());
        record().copy(staged, part).submit().wait();
      });
}

void Device::read(const BufferRange& from, std::span<std::byte> bytes) {
  require_equal_sizes(bytes.size(), from.size_bytes());
  if (const std::byte* mapped = direct_access(*device_state_, from)) {
    wait_idle();
    std::copy_n(mapped, bytes.size(), bytes.data());
    return;
  }
  for_each_staged_piece(
      *this, from,
      [&](std::size_t offset, const BufferView<std::byte>& staged, const BufferRange& part) {
        record().copy(part, staged).submit().wait();
        std::ranges::copy(staged.mapped(), &bytes[offset]);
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
  const auto staging = buffer(bytes.size(), Memory::host);
  record().copy(from, staging).submit().wait();
  std::ranges::copy(staging.mapped(), bytes.data());
}

Commands Device::record() {
  return Commands(std::make_shared<detail::Recording>(device_state_, queue_));
}
void Device::wait_idle() { queue_->wait_idle(); }
void Device::save_pipeline_cache() { device_state_->pipelines.save(); }

}  // namespace shadergen
