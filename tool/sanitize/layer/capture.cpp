// Records, before each dispatch, what its check will need.
#include <algorithm>
#include <cstring>

#include "base/text.hpp"
#include "sanitize/layer/device.hpp"

namespace shadergen::tool::layer {
namespace {

struct Grid {
  std::array<uint32_t, 3> groups{};
  std::array<uint32_t, 3> base{};
  VkBuffer indirect = VK_NULL_HANDLE;
  VkDeviceSize indirect_offset = 0;
};

void refuse_unwanted(const Device& device, const CommandBuffer& state) {
  const Kernel* const kernel = state.recording.kernel.get();
  if (kernel == nullptr) throw Skip{"the layer did not see its pipeline"};
  const auto names_it = [&](const std::string& glob) {
    return glob_match(glob, kernel->name) ||
           (!kernel->file.empty() &&
            (glob_match(glob, kernel->file) ||
             glob_match(glob, path_text(fs::path(kernel->file).filename()))));
  };
  if (!settings().only.empty() && std::ranges::none_of(settings().only, names_it))
    throw Skip{"not named by --only"};
  if (std::ranges::any_of(settings().exclude, names_it)) throw Skip{"named by --exclude"};
  if (!kernel->unsupported.empty()) throw Skip{kernel->unsupported};
  if (state.recording.is_conditional) throw Skip{"it is under conditional rendering"};
  if (state.pool->is_protected) throw Skip{"its command buffer is protected"};
  if (device.features.several_gpus) throw Skip{"its device is a group of several GPUs"};
}

Hash shape_of(const Capture& capture) {
  Words words(capture.groups.begin(), capture.groups.end());
  words.insert(words.end(), capture.base_group.begin(), capture.base_group.end());
  for (const Bound& bound : capture.bound) words.push_back(static_cast<uint32_t>(bound.range.size));
  return combine(hash(bytes_of(words)),
                 hash({reinterpret_cast<const char*>(capture.push.data()), capture.push.size()}));
}

// Whatever among the constants might be an address.
std::vector<uint64_t> possible_addresses(const Capture& capture) {
  std::vector<uint64_t> addresses;
  for (size_t at = 0; at + sizeof(uint64_t) <= capture.push.size(); at += sizeof(uint32_t)) {
    std::memcpy(&addresses.emplace_back(), &capture.push[at], sizeof(uint64_t));
  }
  for (const auto& [id, bits] : capture.kernel->specialization.constants) addresses.push_back(bits);
  return addresses;
}

RecordedDispatch capture_dispatch(Device& device, VkCommandBuffer commands,
                                  const Recording& recording, const Grid& grid) {
  const auto capture = std::make_shared<Capture>();
  const Kernel& kernel = *recording.kernel;
  Bindings bindings = find_bindings(kernel, recording.sets);
  std::vector<CopySource>& sources = bindings.sources;
  capture->kernel = recording.kernel;
  capture->name = kernel.name;
  capture->groups = grid.groups;
  capture->base_group = grid.base;
  capture->push = recording.push;
  capture->bound = std::move(bindings.bound);
  if (bindings.is_late) capture->late_sets = recording.sets;
  capture->shape = shape_of(*capture);
  kernel.quota->take(capture->shape);
  capture->holds_quota = true;

  if (grid.indirect != VK_NULL_HANDLE) {
    sources.push_back(part_of(device.buffers.find(grid.indirect), grid.indirect_offset,
                              sizeof(VkDispatchIndirectCommand)));
    capture->indirect = sources.back().range;
    if (capture->indirect->size != sizeof(VkDispatchIndirectCommand))
      throw Skip{"its counts lie past the end of their buffer"};
  }
  if (kernel.uses_addresses || bindings.is_late) {
    // Memory that one descriptor only writes may be read by another way.
    for (CopySource& source : sources) source.is_read = true;
    capture->reachable_usage = bindings.late_usage;
    std::vector<uint64_t> addresses;
    if (kernel.uses_addresses) {
      capture->reachable_usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
      addresses = possible_addresses(*capture);
    }
    add_reachable_buffers(device, capture->reachable_usage, 0, addresses, sources);
  }
  return {.capture = capture,
          .slice = record_snapshot(device, commands, capture->bound, std::move(sources),
                                   capture->snapshot),
          .follows_unchecked_work = recording.has_unchecked_work};
}

void before_dispatch(Device& device, VkCommandBuffer commands, const Grid& grid) {
  std::unique_lock lock(device.mutex);
  CommandBuffer& state = *device.command_buffers.find(commands);
  Recording& recording = state.recording;
  for (bool may_wait = true;;) {
    try {
      refuse_unwanted(device, state);
      recording.dispatches.push_back(capture_dispatch(device, commands, recording, grid));
      return;
    } catch (const StagingIsFull& full) {
      if (!may_wait) return recording.skip(recording.kernel.get(), full.reason);
    } catch (const Skip& skip) {
      return recording.skip(recording.kernel.get(), skip.reason);
    }
    lock.unlock();
    may_wait = wait_for_oldest_submission(device);
    lock.lock();
  }
}

VKAPI_ATTR void VKAPI_CALL dispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
  Device& device = device_of(commands);
  before_dispatch(device, commands, {.groups = {x, y, z}});
  device.vk.CmdDispatch(commands, x, y, z);
}

VKAPI_ATTR void VKAPI_CALL dispatch_base(VkCommandBuffer commands, uint32_t base_x, uint32_t base_y,
                                         uint32_t base_z, uint32_t x, uint32_t y, uint32_t z) {
  Device& device = device_of(commands);
  before_dispatch(device, commands, {.groups = {x, y, z}, .base = {base_x, base_y, base_z}});
  device.vk.CmdDispatchBase(commands, base_x, base_y, base_z, x, y, z);
}

VKAPI_ATTR void VKAPI_CALL dispatch_indirect(VkCommandBuffer commands, VkBuffer buffer,
                                             VkDeviceSize offset) {
  Device& device = device_of(commands);
  before_dispatch(device, commands, {.indirect = buffer, .indirect_offset = offset});
  device.vk.CmdDispatchIndirect(commands, buffer, offset);
}

}  // namespace

Hooks dispatch_hooks() {
  return {SHADERGEN_HOOK(CmdDispatch, dispatch), SHADERGEN_HOOK(CmdDispatchBase, dispatch_base),
          SHADERGEN_HOOK(CmdDispatchIndirect, dispatch_indirect)};
}

}  // namespace shadergen::tool::layer
