#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>
#include <thread>

#include "common/planners.hpp"

namespace shadergen::ops {
namespace {

// Layers with one problem, and so with one choice. Their activations may differ.
using Repeats = std::vector<std::unique_ptr<Planner>>;

std::vector<Repeats> by_problem(const Device& device, std::span<const Layer> layers, Scalar type) {
  std::vector<Repeats> groups;
  std::map<Problem, std::size_t> places;
  for (const Layer& layer : layers) {
    std::unique_ptr<Planner> planner =
        std::visit([&](const auto& shape) { return planner_for(device, shape, type); }, layer);
    const auto [place, is_new] = places.emplace(planner->problem(), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(std::move(planner));
  }
  return groups;
}

}  // namespace

Tuning prepare(Device& device, std::span<const Layer> layers, Scalar type, const Options& options) {
  const std::vector<Repeats> groups = by_problem(device, layers, type);
  std::mutex mutex;
  Tuning chosen = options.tuning != nullptr ? *options.tuning : Tuning();
  // Problems can share the kernel that rearranges weights, and two threads would each compile it.
  std::vector<Specialization> claimed;
  const auto claim = [&](const Specialization& pipeline) {
    const std::lock_guard lock(mutex);
    if (std::ranges::count(claimed, pipeline) != 0) return false;
    claimed.push_back(pipeline);
    return true;
  };

  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t index = next++; index < groups.size(); index = next++) {
      const Planner& first = *groups[index][0];
      const TunedChoice entry = first.entry_for(first.plan(options));
      for (const std::unique_ptr<Planner>& planner : groups[index]) {
        for (const Specialization& pipeline :
             planner->pipelines(planner->plan({.choice = entry.choice}))) {
          if (claim(pipeline)) device.prepare(pipeline.kernel(), pipeline.constants());
        }
      }
      // The caller's own entry has its time too.
      if (!options.choice && first.tuned(options) != nullptr) continue;
      const std::lock_guard lock(mutex);
      chosen.set(entry);
    }
  };
  const std::size_t threads = std::max(std::thread::hardware_concurrency(), 1U);
  std::vector<std::future<void>> workers(std::min(threads, groups.size()));
  for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
  for (std::future<void>& worker : workers) worker.get();
  return chosen;
}

}  // namespace shadergen::ops
