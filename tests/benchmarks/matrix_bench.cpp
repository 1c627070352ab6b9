// Measures what bounds conv2d on tensor cores: the rate of cooperative matrices with no loads, in a
// subgroup and in a workgroup. Then it sets conv2d's 1x1 filters beside a matrix product that is
// written with VK_NV_cooperative_matrix2. Each figure is that of the fastest tile.
#include <fmt/format.h>

#include <cmath>
#include <future>
#include <shadergen/named_arguments.hpp>
#include <shadergen/timing.hpp>

#include "matrix_kernels.hpp"
#include "trial.hpp"

namespace shadergen::reference {
namespace {

struct Sizes {
  std::uint32_t m, n, k;
};

// As a 1x1 filter, which is the same product.
Trial trial_of(Device& device, const Sizes& sizes) {
  return {
      device,
      ops::Conv2dShape{
          .input = {1, sizes.k, 1, sizes.m}, .out_channels = sizes.n, .layout = ops::Layout::nhwc},
      Scalar::f16,
      {.bias = false}};
}

void print_rate(std::string_view name, const Sizes& sizes, double microseconds,
                const std::string& how) {
  fmt::print("{}×{}×{}, {}: {:.1f} µs, {:.0f} TFLOP/s; {}\n", sizes.m, sizes.n, sizes.k, name,
             microseconds, 2e-6 * sizes.m * sizes.n * sizes.k / microseconds, how);
  std::fflush(stdout);
}

void time_tiles(Device& device, std::string_view name, const Sizes& sizes, Trial& trial) {
  const KernelInfo* kernel = matrix_kernels::library().try_kernel(name);
  if (kernel == nullptr) throw Error("the shader compiler could not build " + std::string(name));
  constexpr std::uint32_t kTiles[][3] = {{128, 32, 64},   {128, 64, 64},   {128, 64, 128},
                                         {128, 128, 128}, {256, 128, 128}, {256, 128, 256},
                                         {256, 256, 128}};
  const bool has_steps = name != "subgroup_peak";
  std::vector<std::pair<std::string, std::future<Recorder>>> coming;
  for (const auto& [threads, rows, columns] : kTiles) {
    if (sizes.m % rows != 0 || sizes.n % columns != 0) continue;
    if (!has_steps && rows < threads / 2) continue;
    for (const auto& [depth, unroll] : {std::pair(32U, 1U), {64, 1}, {32, 8}, {64, 4}}) {
      if (sizes.k % (depth * unroll) != 0 || (!has_steps && unroll > 1)) continue;
      auto arguments = std::make_shared<NamedArguments>(*kernel);
      arguments->set("THREADS", threads).set("M", sizes.m).set("N", sizes.n).set("K", sizes.k);
      arguments->set("TILE_M", rows)
          .set("TILE_N", columns)
          .set("TILE_K", depth)
          .set("UNROLL", unroll);
      arguments->bind("x", trial.x.buffer())
          .bind("w", trial.weights.buffer())
          .bind("y", trial.y.buffer());
      const Groups groups(std::uint64_t{sizes.m / rows} * (sizes.n / columns));
      const auto make = [&device, kernel, arguments, groups]() -> Recorder {
        device.prepare(*kernel, arguments->call().constants);
        return [arguments, groups](Commands& commands) { commands.dispatch(*arguments, groups); };
      };
      coming.emplace_back(
          fmt::format("{} threads, {}×{}×{}, unrolled {}", threads, rows, columns, depth, unroll),
          std::async(std::launch::async, make));
    }
  }
  std::vector<Recorder> recorders;
  recorders.reserve(coming.size());
  for (auto& [tile, made] : coming) recorders.push_back(made.get());
  warm_up(device, recorders[0]);
  std::pair<double, std::size_t> best{HUGE_VAL, 0};
  for (std::size_t i = 0; i < recorders.size(); ++i)
    best = std::min(best, {measure(device, recorders[i]), i});
  if (name == "workgroup_product" &&
      !(trial.error(recorders[best.second], 500) <= trial.tolerance())) {
    throw Error("the product is wrong");
  }
  print_rate(name, sizes, best.first, coming[best.second].first);
}

void time_matrices() {
  Device device;
  // Whole waves of each tile, on 132 multiprocessors.
  constexpr Sizes kPeak{132 * 256, 512, 2048};
  Trial peak = trial_of(device, kPeak);
  time_tiles(device, "subgroup_peak", kPeak, peak);
  time_tiles(device, "workgroup_peak", kPeak, peak);
  for (const Sizes& sizes : {kPeak, {8192, 512, 1024}, {4096, 128, 512}, {256, 256, 1024}}) {
    Trial trial = trial_of(device, sizes);
    time_tiles(device, "workgroup_product", sizes, trial);
    const Recorder conv = trial.prepare();
    warm_up(device, conv);
    print_rate("conv2d", sizes, measure(device, conv), to_string(trial.choices(1)[0]));
  }
}

}  // namespace
}  // namespace shadergen::reference

int main() {
  try {
    shadergen::reference::time_matrices();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
