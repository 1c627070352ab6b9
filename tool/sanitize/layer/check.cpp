// Runs one dispatch on the interpreter, over its copies.
#include <fmt/ranges.h>

#include <cstring>

#include "sanitize/layer/device.hpp"

namespace shadergen::tool::layer {
namespace {

// What any device may be given, so that a member which was never pushed reads as 0.
constexpr size_t kLeastPushBytes = 256;

const sanitize::Program& program_of(Device& device, Kernel& kernel) {
  try {
    if (!kernel.program) kernel.program.emplace(*kernel.words, kernel.specialization);
    return *kernel.program;
  } catch (const Error& error) {
    const std::lock_guard lock(device.mutex);
    kernel.unsupported = error.diagnostics().front().text;
    throw;
  }
}

// The interpreter's view of a job.
class Replay {
 public:
  Replay(Device& device, Job& job) : device_(device), push_(job.dispatch.capture->push) {
    const Capture& capture = *job.dispatch.capture;
    add_snapshot(capture.snapshot, job.dispatch.slice);
    const std::shared_ptr<NewBuffers>& newer = job.new_buffers;
    if (newer && !newer->is_stale && newer->slice.has_arrived())
      add_snapshot(newer->snapshot, newer->slice);
    push_.resize(std::max(push_.size(), kLeastPushBytes));
    dispatch = {.groups = capture.groups,
                .base_group = capture.base_group,
                .push = push_,
                .find_address = [this](uint64_t address) { return find_address(address); }};
    if (capture.indirect) {
      const auto [memory, offset] = locate(*capture.indirect);
      std::memcpy(dispatch.groups.data(), &memory->bytes[offset], sizeof dispatch.groups);
    }
    for (Bound& bound : job.bound) add_descriptor(bound);
  }
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;

  sanitize::Dispatch dispatch;
  bool reached_uncopied_buffer = false;

 private:
  void add_snapshot(const Snapshot& snapshot, const Slice& slice) {
    snapshots_.emplace_back(&snapshot, memories_.size());
    for (const Region& region : snapshot.regions) {
      memories_.push_back({.bytes = slice.bytes().subspan(region.offset, region.range.size)});
    }
  }

  std::pair<sanitize::Memory*, uint64_t> locate(const Range& range) {
    for (const auto& [snapshot, first] : snapshots_) {
      if (const std::optional<size_t> index = snapshot->find(range))
        return {&memories_[first + *index], range.offset - snapshot->regions[*index].range.offset};
    }
    return {};
  }

  void add_descriptor(Bound& bound) {
    sanitize::Descriptor& descriptor = dispatch.descriptors.emplace_back(bound.descriptor);
    if (!bound.inline_block.empty()) {
      descriptor.memory = &memories_.emplace_back(sanitize::Memory{.bytes = bound.inline_block});
    } else if (bound.range.size != 0) {
      std::tie(descriptor.memory, descriptor.offset) = locate(bound.range);
      descriptor.size = bound.range.size;
      if (descriptor.memory == nullptr)
        throw Skip{"a descriptor was updated after recording, to what could not be copied"};
    }
  }

  sanitize::AddressRange find_address(uint64_t address) {
    const std::lock_guard lock(device_.mutex);
    sanitize::AddressRange found{.size = 0};
    bool is_in_a_buffer = false;
    device_.buffers.for_each([&](const std::shared_ptr<Buffer>& buffer) {
      if (!buffer->holds(address) || !buffer->is_usable()) return;
      is_in_a_buffer = true;
      // Of buffers that overlap, the one that goes on furthest.
      const auto [memory, offset] = locate(buffer->range);
      if (memory == nullptr || buffer->address + buffer->range.size <= found.address + found.size)
        return;
      found = {buffer->address, memory, offset, buffer->range.size};
      if (memory->name.empty()) memory->name = buffer->name;
    });
    reached_uncopied_buffer |= is_in_a_buffer && found.memory == nullptr;
    return found;
  }

  Device& device_;
  std::vector<std::pair<const Snapshot*, size_t>> snapshots_;  // and where their memories start
  std::vector<std::byte> push_;
  std::deque<sanitize::Memory> memories_;  // one for each region, and then the inline blocks
};

Note describe_launch(const Capture& capture, const sanitize::Dispatch& dispatch) {
  const Kernel& kernel = *capture.kernel;
  std::string text = fmt::format("in the kernel {}, with {} workgroups of {}", capture.name,
                                 fmt::join(dispatch.groups, " x "),
                                 fmt::join(kernel.program->workgroup_size(), " x "));
  if (sanitize::depends_on_subgroup_size(*kernel.words))
    text += fmt::format(", in subgroups of {}", kernel.specialization.subgroup_size);
  return {.text = text};
}

report::Finding to_record(const Job& job, const sanitize::Dispatch& dispatch,
                          const sanitize::Finding& finding, std::string key, bool in_part) {
  const Capture& capture = *job.dispatch.capture;
  Diagnostic diagnostic = to_diagnostic(finding, capture.name);
  diagnostic.notes.push_back(describe_launch(capture, dispatch));
  if (in_part && finding.kind == sanitize::Kind::endless_loop) {
    diagnostic.notes.push_back({.text =
                                    "not every workgroup was run; if this one waits for another, "
                                    "check with --max-workgroups 0"});
  }
  if (job.follows_other_subgroup_size) {
    diagnostic.notes.push_back(
        {.text = "its inputs may come from a kernel that the driver ran at another subgroup size"});
  }
  return {std::move(key), std::string(name_of(finding.kind)), capture.name, std::move(diagnostic)};
}

std::vector<report::Record> replay_job(Device& device, Job& job) {
  if (!job.skip_reason.empty()) throw Skip{job.skip_reason};
  const Capture& capture = *job.dispatch.capture;
  const sanitize::Program& program = program_of(device, *capture.kernel);
  Replay replay(device, job);
  const uint64_t most = settings().max_workgroups;
  const uint64_t steps = settings().max_steps;
  const sanitize::Result result =
      run(program, replay.dispatch,
          {.max_workgroups = most, .max_steps = steps != 0 ? steps : UINT64_MAX});
  if (replay.reached_uncopied_buffer) {
    throw Skip{"an address leads to a buffer that could not be copied"};
  }
  const auto [x, y, z] = replay.dispatch.groups;
  const uint64_t groups = uint64_t{x} * y * z;
  const bool is_sampled = most != 0 && groups > most;
  report::Count count{report::Event::checked_in_full, capture.name};
  if (is_sampled || result.workgroups < groups) {
    if (job.new_buffers) job.new_buffers->is_stale = true;
    count.event = report::Event::checked_in_part;
    count.reason = is_sampled ? fmt::format("more workgroups than --max-workgroups {}", most)
                              : "a finding stopped a workgroup";
  }
  std::vector<report::Record> records;
  for (const sanitize::Finding& finding : result.findings) {
    // Two programs' files may have one name, and without lines a key holds in one module alone.
    const Location& where = finding.site.where;
    std::string key = finding.key + '\n' +
                      (where.line != 0 ? where.line_text : capture.kernel->module_hash.hex());
    if (device.findings.insert(key + capture.name).second)
      records.emplace_back(to_record(job, replay.dispatch, finding, std::move(key), is_sampled));
  }
  records.emplace_back(std::move(count));
  return records;
}

}  // namespace

void check(Device& device, Job& job) {
  report::Count skipped{report::Event::skipped, job.dispatch.capture->name};
  try {
    return write_records(replay_job(device, job));
  } catch (const Skip& skip) {
    skipped.reason = skip.reason;
  } catch (const Error& error) {
    skipped.reason = error.diagnostics().front().text;
  } catch (const std::exception& error) {
    skipped.reason = fmt::format("the interpreter failed: {}", error.what());
  }
  if (job.new_buffers) job.new_buffers->is_stale = true;
  write_records({skipped});
}

}  // namespace shadergen::tool::layer
