// Times many of conv2d's choices on random layers, for kernel_fit. Each line of its output is the
// microseconds, a problem and a choice, as in a tuning file:
//   9.88 BATCH=8 DTYPE=half IN_C=64 ... conv2d_tensor_half_patch AHEAD=9 DEPTH=2 ...
// The first line of a problem is the built-in choice.
#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <future>
#include <random>
#include <set>
#include <shadergen/timing.hpp>
#include <thread>

#include "common/planners.hpp"
#include "kernel_workloads.hpp"

namespace shadergen::reference {
namespace {

using Clock = std::chrono::steady_clock;
using Random = std::mt19937;

std::uint32_t any_of(Random& random, std::initializer_list<std::uint32_t> values) {
  return values.begin()[random() % values.size()];
}

// No side is that of a benchmark's convolution.
ops::Conv2dShape any_layer(Random& random, bool depthwise) {
  const auto any_channels = [&] {
    return any_of(random, {16,  24,  32,  48,  64,  64,  80,  96,  128, 128,  144,  160, 192,
                           256, 256, 320, 384, 512, 512, 576, 768, 960, 1024, 1280, 2048});
  };
  const std::uint32_t side =
      any_of(random, {5,  6,  8,  9,  10, 12, 13, 15, 16, 17,  20,  24,  26,
                      30, 35, 40, 48, 52, 60, 64, 75, 96, 104, 120, 160, 192});
  ops::Conv2dShape shape{
      {any_of(random, {1, 1, 1, 1, 1, 2, 4, 8, 16, 24, 40}), any_channels(), side, side},
      any_channels()};
  std::uint32_t size = any_of(random, {1, 1, 1, 1, 1, 3, 3, 3, 3, 5});
  std::uint32_t stride = any_of(random, {1, 1, 1, 1, 2});
  const std::uint32_t kind = random() % 12;
  if (depthwise) {
    shape.groups = shape.out_channels = shape.input.c;
    size = any_of(random, {3, 3, 3, 3, 5, 7});
  } else if (kind == 0) {
    shape.input = {shape.input.n, 3, 4 * side, 4 * side};
    shape.out_channels = any_of(random, {16, 32, 48, 64});
    size = any_of(random, {3, 5, 7});
    stride = 2;
  } else if (kind == 1) {
    shape.groups = any_of(random, {8, 16, 32, 64});
    shape.input.c = shape.out_channels = shape.groups * any_of(random, {4, 8, 16, 32});
    size = 3;
  }
  shape.window = square(size, stride, size / 2);
  shape.residual = size == 1 && random() % 3 == 0;
  shape.activation = ops::Activation::relu();
  return shape;
}

bool is_plausible(const ops::Conv2dShape& shape) {
  const ops::Nchw filter = shape.weights();
  const std::uint64_t outputs = shape.output().elements();
  const std::uint64_t products = outputs * filter.c * filter.h * filter.w;
  const bool lopsided = filter.h > 1 && filter.c > 3 &&
                        std::max(shape.input.c, filter.n) > 4 * std::min(shape.input.c, filter.n);
  return !lopsided && filter.elements() <= 5'000'000 && products <= 15'000'000'000 &&
         outputs + shape.input.elements() <= 40'000'000 && outputs >= 20'000;
}

std::size_t differences(const KernelChoice& a, const KernelChoice& b) {
  std::vector<std::pair<std::string, double>> apart;
  std::ranges::set_symmetric_difference(a.constants, b.constants, std::back_inserter(apart));
  return apart.size() + (a.kernel == b.kernel ? 0 : 2);
}

// First it tries choices from all over the model's ranking, most of them near its top, and then
// neighbours of the fastest.
void sweep(Device& device, const ops::Conv2dShape& shape, Scalar type, bool chained, Random& random,
           std::size_t tries, Clock::time_point deadline) {
  constexpr std::size_t kMostRanked = 3000;
  constexpr std::uint64_t kSamples = 200;
  const ops::Slot slot = random() % 3 == 0 ? ops::Slot::whole : ops::Slot::half;
  std::vector<KernelChoice> ranked =
      ops::planner_for(device, shape, type)->choices(kMostRanked, {.chained = chained}, slot);
  if (chained && !ranked[0].kernel.ends_with("_chained")) return;
  Trial trial(device, shape, type);
  // Those of one op, whose name ends where the type's begins.
  const std::string op = ranked[0].kernel.substr(0, ranked[0].kernel.find('_', sizeof("conv2d")));
  std::erase_if(ranked, [&](const KernelChoice& choice) {
    return !choice.kernel.starts_with(op) || choice.kernel.ends_with("_chained") != chained;
  });
  const ops::Layer layer = shape;
  const Problem problem =
      ops::prepare(device, {&layer, 1}, type, {.choice = ranked[0]}).entries()[0].problem;

  std::set<std::size_t> tried;
  std::pair<double, std::size_t> best{HUGE_VAL, 0};
  const auto any_rank = [&] {
    const double share = std::uniform_real_distribution()(random);
    return static_cast<std::size_t>(std::pow(static_cast<double>(ranked.size()), share)) %
           ranked.size();
  };
  while (tried.size() < std::min(tries, ranked.size() / 2 + 1) && Clock::now() < deadline) {
    std::size_t rank = tried.empty() ? 0 : any_rank();
    for (std::size_t draws = 0; 3 * tried.size() > 2 * tries; ++draws) {
      rank = random() % ranked.size();
      const std::size_t most = 3 + 2 * draws / ranked.size();
      if (!tried.contains(rank) && differences(ranked[rank], ranked[best.second]) <= most) break;
    }
    if (!tried.insert(rank).second) continue;
    const Recorder recorder = trial.prepare({.choice = ranked[rank]});
    const std::string text = to_string(problem) + " " + to_string(ranked[rank]);
    const bool is_checked = tried.size() == 1 || trial.y.count() < 500'000;
    if (is_checked && !(trial.error(recorder, kSamples) <= 2 * trial.tolerance())) {
      throw Error("a wrong result from " + text);
    }
    const double microseconds = measure(device, recorder, 3);
    best = std::min(best, {microseconds, rank});
    fmt::print("{:.3f} {}\n", microseconds, text);
    std::fflush(stdout);
  }
}

// Each thread has its own layers. The queue takes their submissions in turn, so that the times stay
// apart.
void sweep_layers(std::string_view family, int seconds, std::size_t tries, unsigned seed) {
  const Clock::time_point deadline = Clock::now() + std::chrono::seconds(seconds);
  const bool chained = family == "chained";
  Device device;
  std::atomic<unsigned> next_seed = seed;
  const auto work = [&] {
    while (Clock::now() < deadline) {
      Random random(next_seed++);
      ops::Conv2dShape shape =
          any_layer(random, family == "depthwise" || (chained && random() % 5 == 0));
      const bool planar = family == "planar" || (family == "depthwise" && random() % 4 == 0);
      shape.layout = planar ? ops::Layout::nchw : ops::Layout::nhwc;
      shape.finite_input = true;
      const Scalar type = random() % 4 == 0 ? Scalar::f32 : Scalar::f16;
      if (is_plausible(shape)) sweep(device, shape, type, chained, random, tries, deadline);
    }
  };
  std::vector<std::future<void>> workers(std::thread::hardware_concurrency());
  for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
  // Compiling takes most of the time, and the device would lower its clock.
  const Trial filler(device, ops::Conv2dShape{{1, 64, 16, 16}, 64}, Scalar::f32);
  const Recorder keep_busy = filler.prepare();
  while (Clock::now() < deadline) warm_up(device, keep_busy);
  for (std::future<void>& worker : workers) worker.get();
}

}  // namespace
}  // namespace shadergen::reference

int main(int argc, char** argv) {
  try {
    const std::string_view family = argc == 5 ? argv[1] : "";
    const std::set<std::string_view> families{"planar", "channels-last", "depthwise", "chained"};
    if (!families.contains(family)) {
      throw shadergen::Error(fmt::format("usage: kernel_sweep {} SECONDS CHOICES_FOR_EACH SEED",
                                         fmt::join(families, "|")));
    }
    shadergen::reference::sweep_layers(family, std::stoi(argv[2]), std::stoul(argv[3]),
                                       static_cast<unsigned>(std::stoul(argv[4])));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
