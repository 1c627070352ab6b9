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

struct Network {
  std::vector<Repeats> problems;
  std::vector<std::size_t> layers;  // the problem of each
};

Network network_of(const Device& device, std::span<const Layer> layers, Scalar type) {
  Network network;
  std::map<Problem, std::size_t> places;
  for (const Layer& layer : layers) {
    std::unique_ptr<Planner> planner =
        std::visit([&](const auto& shape) { return planner_for(device, shape, type); }, layer);
    const auto [place, is_new] = places.emplace(planner->problem(), network.problems.size());
    if (is_new) network.problems.emplace_back();
    network.problems[place->second].push_back(std::move(planner));
    network.layers.push_back(place->second);
  }
  return network;
}

void in_parallel(std::size_t count, const std::function<void(std::size_t)>& task) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t index = next++; index < count; index = next++) task(index);
  };
  const std::size_t threads = std::max(std::thread::hardware_concurrency(), 1U);
  std::vector<std::future<void>> workers(std::min(threads, count));
  for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
  for (std::future<void>& worker : workers) worker.get();
}

// One way to run a whole network.
struct Schedule {
  std::vector<std::optional<Plan>> plans;  // of each problem
  double nanoseconds = 0;
};

Schedule schedule_of(const Network& network, const Options& options, Slot slot) {
  Schedule schedule{std::vector<std::optional<Plan>>(network.problems.size())};
  in_parallel(network.problems.size(), [&](std::size_t problem) {
    schedule.plans[problem] = network.problems[problem][0]->plan(options, slot);
  });
  bool is_in_chain = true;
  for (const std::size_t problem : network.layers) {
    const Plan& plan = schedule.plans[problem].value();
    schedule.nanoseconds += network.problems[problem][0]->nanoseconds(plan, slot);
    if (plan.launch.chained && !is_in_chain) schedule.nanoseconds += kChainBreakNanoseconds;
    is_in_chain = plan.launch.chained;
  }
  return schedule;
}

// Whether to chain, and in which slots, is one choice for all the layers.
Schedule fastest_schedule(const Device& device, const Network& network, const Options& options) {
  if (!may_chain(device, options)) return schedule_of(network, options, Slot::half);
  Options unchained = options;
  unchained.chained = false;
  return std::ranges::min(
      {schedule_of(network, options, Slot::half), schedule_of(network, options, Slot::whole),
       schedule_of(network, unchained, Slot::half)},
      {}, &Schedule::nanoseconds);
}

}  // namespace

Tuning prepare(Device& device, std::span<const Layer> layers, Scalar type, const Options& options) {
  const Network network = network_of(device, layers, type);
  const Schedule schedule = fastest_schedule(device, network, options);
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

  in_parallel(network.problems.size(), [&](std::size_t problem) {
    const Planner& first = *network.problems[problem][0];
    const TunedChoice entry = first.entry_for(schedule.plans[problem].value());
    for (const std::unique_ptr<Planner>& planner : network.problems[problem]) {
      for (const Specialization& pipeline :
           planner->pipelines(planner->plan({.choice = entry.choice}))) {
        if (claim(pipeline)) device.prepare(pipeline.kernel(), pipeline.constants());
      }
    }
    // The caller's own entry has its time too.
    if (!options.choice && first.tuned(options) != nullptr) return;
    const std::lock_guard lock(mutex);
    chosen.set(entry);
  });
  return chosen;
}

}  // namespace shadergen::ops
