#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>
#include <thread>

#include "common/planners.hpp"

namespace shadergen::ops {

Tuning prepare(Device& device, std::span<const Layer> layers, Scalar type, const Options& options) {
  std::mutex mutex;
  Tuning chosen = options.tuning != nullptr ? *options.tuning : Tuning();
  // Networks repeat their layers, and two threads would each compile the same pipeline.
  std::vector<Specialization> claimed;
  const auto claim = [&](const Specialization& pipeline) {
    const std::lock_guard lock(mutex);
    if (std::ranges::count(claimed, pipeline) != 0) return false;
    claimed.push_back(pipeline);
    return true;
  };

  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t index = next++; index < layers.size(); index = next++) {
      const std::unique_ptr<Planner> planner = std::visit(
          [&](const auto& shape) { return planner_for(device, shape, type); }, layers[index]);
      const Plan plan = planner->plan(options);
      for (const Specialization& pipeline : planner->pipelines(plan)) {
        if (claim(pipeline)) device.prepare(pipeline.kernel(), pipeline.constants());
      }
      const std::lock_guard lock(mutex);
      chosen.set(planner->entry_for(plan));
    }
  };
  const std::size_t threads = std::max(std::thread::hardware_concurrency(), 1U);
  std::vector<std::future<void>> workers(std::min(threads, layers.size()));
  for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
  for (std::future<void>& worker : workers) worker.get();
  return chosen;
}

}  // namespace shadergen::ops
