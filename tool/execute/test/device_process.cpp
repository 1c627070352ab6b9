#include "execute/test/device_process.hpp"

#include "execute/dispatch/device_executor.hpp"
#include "execute/test/wire.hpp"

namespace shadergen::tool {
namespace {

// The last byte of each message.
enum class Tag : char {
  // To the child, after its Settings.
  prepare,
  run,
  // From it.
  done,
  pipeline_made,
  fault,
  unsupported,
  device_lost,
};

struct Settings {
  std::string device;
  bool validation = false;
  bool robust_access = false;
  unsigned jobs = 0;

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(device, validation, robust_access, jobs);
  }
};

struct Results {
  std::vector<ArrayResult> arrays;  // in the order of `arrays_of`
  std::string printed;
  Diagnostics messages;

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(arrays, printed, messages);
  }
};

std::string tagged(Tag tag, std::string body = {}) { return body += static_cast<char>(tag); }

Tag take_tag(std::string& message) {
  const auto tag = static_cast<Tag>(message.back());
  message.pop_back();
  return tag;
}

std::string reply_to(const std::function<std::string()>& request) {
  try {
    return tagged(Tag::done, request());
  } catch (const Unsupported& error) {
    return tagged(Tag::unsupported, error.what());
  } catch (const DeviceLost& error) {
    return tagged(Tag::device_lost, error.what());
  } catch (const Error& error) {
    return tagged(Tag::fault, error.diagnostics()[0].text);
  } catch (const shadergen::Error& error) {
    return tagged(Tag::fault, error.what());
  }
}

std::string run_here(DeviceExecutor& executor, const Workload& workload) {
  RunOutput output = executor.run(workload);
  Results results{.printed = std::move(output.printed), .messages = std::move(output.messages)};
  for (const SharedArray& array : arrays_of(workload.dispatches))
    results.arrays.push_back(std::move(output.arrays[array]));
  return pack(results);
}

}  // namespace

void serve_device() {
  Channel parent = Channel::to_parent();
  const std::optional<std::string> first = parent.receive();
  if (!first) return;
  const auto settings = unpack<Settings>(*first);
  DeviceExecutor executor({.device = settings.device,
                           .robust_access = settings.robust_access,
                           .validation = settings.validation},
                          settings.jobs);
  parent.send(reply_to([&] { return pack(executor.device()); }));
  std::mutex sending;
  while (std::optional<std::string> message = parent.receive()) {
    parent.send(reply_to([&] {
      if (take_tag(*message) == Tag::run)
        return run_here(executor, unpack<Workload>(*std::move(message)));
      executor.prepare(unpack<std::vector<Dispatch>>(*std::move(message)), [&] {
        const std::lock_guard lock(sending);
        parent.send(tagged(Tag::pipeline_made));
      });
      return std::string();
    }));
  }
}

DeviceProcess::DeviceProcess(DeviceOptions options, unsigned jobs, Channel::Seconds patience)
    : options_(std::move(options)), jobs_(jobs), patience_(patience) {
  start();
}

void DeviceProcess::start() {
  child_.emplace(ProcessOptions{.command = {path_text(this_program()), std::string(kServeDevice)},
                                .with_channel = true});
  is_open_ = false;
  child_->channel().send(
      pack(Settings{options_.device, options_.validation, options_.robust_access, jobs_}));
}

void DeviceProcess::wait_until_open() {
  if (!child_) start();
  if (is_open_) return;
  try {
    const auto opened = unpack<DeviceInfo>(receive());
    if (!device_) device_ = opened;
    is_open_ = true;
  } catch (const shadergen::Error&) {
    child_.reset();
    throw;
  }
}

std::string DeviceProcess::receive() {
  // However short the limit for a case is, a driver needs its time to start.
  constexpr Channel::Seconds kToOpen{60};
  const Channel::Seconds patience = is_open_ ? patience_ : std::max(patience_, kToOpen);
  for (;;) {
    std::optional<std::string> message = child_->channel().receive(patience);
    if (!message && child_->channel().has_timed_out()) {
      child_.reset();
      throw shadergen::Error(
          fmt::format("the device hung: it did not finish within {} s, which --timeout can raise",
                      patience.count()));
    }
    if (!message) {
      const ExitStatus status = child_->wait();
      child_.reset();
      throw shadergen::Error(fmt::format(
          "the Vulkan driver crashed ({}); --sanitize finds an index outside an array or a buffer",
          status.signal.empty() ? fmt::format("exit status {}", status.code) : status.signal));
    }
    const Tag tag = take_tag(*message);
    if (tag == Tag::done) return *std::move(message);
    if (tag == Tag::unsupported) throw Unsupported(*message);
    if (tag == Tag::device_lost) child_.reset();
    if (tag != Tag::pipeline_made) throw shadergen::Error(*message);
  }
}

const DeviceInfo& DeviceProcess::device() {
  const std::lock_guard lock(mutex_);
  if (!device_) wait_until_open();
  return *device_;
}

void DeviceProcess::prepare(const std::vector<Dispatch>& dispatches) {
  const std::lock_guard lock(mutex_);
  try {
    wait_until_open();
    child_->channel().send(tagged(Tag::prepare, pack(dispatches)));
    receive();
  } catch (const shadergen::Error&) {  // NOLINT(bugprone-empty-catch)
    // Each run then makes its own pipeline, which shows whose fault this was.
  }
}

RunOutput DeviceProcess::run(const Workload& workload) {
  const std::string request = tagged(Tag::run, pack(workload));
  std::unique_lock lock(mutex_);
  wait_until_open();
  child_->channel().send(request);
  std::string reply = receive();
  lock.unlock();
  auto results = unpack<Results>(std::move(reply));
  RunOutput output{.printed = std::move(results.printed), .messages = std::move(results.messages)};
  for (size_t i = 0; const SharedArray& array : arrays_of(workload.dispatches))
    output.arrays[array] = std::move(results.arrays[i++]);
  return output;
}

}  // namespace shadergen::tool
