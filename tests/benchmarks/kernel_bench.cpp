// Times the bundled ops as they choose for themselves, and prints a line of JSON for each workload.
// kernel_report.py adds PyTorch's times and makes the tables.
#include <fmt/format.h>

#include <deque>
#include <future>
#include <nlohmann/json.hpp>
#include <shadergen/named_arguments.hpp>
#include <shadergen/timing.hpp>

#include "kernel_bound.hpp"
#include "kernel_workloads.hpp"
#if __has_include("peer_kernels.hpp")
#include "peer_kernels.hpp"
#define SHADERGEN_HAS_PEER_KERNELS
#endif

namespace shadergen::reference {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kRuns = 11;
constexpr std::uint64_t kSamples = 4000;

// What PyTorch needs to do the same.
Json parameters_of(const Task& task) {
  if (const auto* conv = std::get_if<ops::Conv2dShape>(&task)) {
    return {{"op", "conv"},
            {"input", sizes_of(conv->input)},
            {"channels", conv->out_channels},
            {"window", sizes_of(conv->window)},
            {"groups", conv->groups}};
  }
  if (const auto* pool = std::get_if<ops::Pool2dShape>(&task)) {
    return {{"op", pool->pooling == ops::Pooling::max ? "max" : "average"},
            {"input", sizes_of(pool->input)},
            {"window", sizes_of(pool->window)},
            {"channels_last", pool->layout == ops::Layout::nhwc},
            {"count_include_pad", pool->count_include_pad}};
  }
  const auto* pad = std::get_if<Pad>(&task);
  if (pad == nullptr || pad->medium == ops::Medium::texture) return {{"op", "image"}};
  const auto& [input, c, h, w] = pad->shape;
  return {{"op", "pad"},
          {"input", sizes_of(input)},
          {"margins", {w.before, w.after, h.before, h.after, c.before, c.after}}};
}

#ifdef SHADERGEN_HAS_PEER_KERNELS
Recorder dispatcher(NamedArguments arguments, const Threads& threads) {
  return [shared = std::make_shared<NamedArguments>(std::move(arguments)),
          threads](Commands& commands) { commands.dispatch(*shared, threads); };
}

// The reference kernel's way to do the same, if it has one for any shape.
Recorder peer_recorder(const Trial& trial) {
  const LibraryInfo& peers = peer_kernels::library();
  if (const auto* conv = std::get_if<ops::Conv2dShape>(&trial.task)) {
    if (conv->groups != 1) return {};
    const ops::Nchw output = conv->output();
    const ops::Window& window = conv->window;
    const std::array<std::uint32_t, 13> sizes{output.n,
                                              conv->input.c,
                                              output.c,
                                              conv->input.h,
                                              conv->input.w,
                                              window.size.h,
                                              window.size.w,
                                              window.stride.h,
                                              window.padding.h,
                                              output.h,
                                              output.w,
                                              1,
                                              conv->padding == ops::Padding::circular};
    NamedArguments arguments(peers.kernel("conv2d_nchw"));
    arguments.bind(0, trial.x.buffer()).bind(1, trial.weights.buffer());
    arguments.bind(2, trial.bias.buffer()).bind(3, trial.y.buffer()).push(bytes_of(sizes));
    return dispatcher(std::move(arguments), Threads(output.elements()));
  }
  if (const auto* pack = std::get_if<ops::PackShape>(&trial.task)) {
    const ops::Nchw& in = pack->input;
    NamedArguments arguments(
        peers.kernel(pack->transposed ? "pack_image4x4_transposed" : "pack_image4x4"));
    arguments.bind(0, trial.y.image())
        .bind(1, trial.x.buffer())
        .set("size", {in.n, in.c, in.h, in.w});
    return dispatcher(std::move(arguments), Threads(pack->extent().texels() / 4));
  }
  const auto* pad = std::get_if<Pad>(&trial.task);
  if (pad == nullptr || pad->medium != ops::Medium::texture) return {};
  const ops::Nchw& in = pad->shape.input;
  const ops::Nchw out = pad->shape.output();
  NamedArguments arguments(peers.kernel("pad_channel_float"));
  arguments.bind(0, trial.y.image()).bind(1, trial.x.image()).set("fill_value", pad->value);
  arguments.set("out_sizes", {out.w, out.h, out.c, out.n})
      .set("in_sizes", {in.w, in.h, in.c, in.n});
  arguments.set("pad_left", pad->shape.w.before).set("pad_top", pad->shape.h.before);
  arguments.set("pad_front", pad->shape.c.before);
  constexpr std::array kWorkgroup{8, 8, 2};
  for (const ConstantInfo& constant : arguments.kernel()->constants) {
    if (constant.id < kWorkgroup.size())
      arguments.set(constant.name.view(), kWorkgroup[constant.id]);
  }
  const Extent extent = ops::texture_extent(out);
  return dispatcher(std::move(arguments), Threads(extent.width, extent.height, extent.depth));
}
#else
Recorder peer_recorder(const Trial& /*trial*/) { return {}; }
#endif

// A workload with its pipelines made and its results checked.
class Workload {
 public:
  Workload(Device& device, const Task& task, const Tuning* tuning) : row_(parameters_of(task)) {
    Trial& single = trials_.emplace_back(device, task, Scalar::f32);
    row_["name"] = describe(task);
    row_["device"] = device.info().name;
    row_["elements"] = single.x.count() + single.y.count();
    add("f32", single, single.prepare({.tuning = tuning}));
    if (Recorder peer = peer_recorder(single)) add("reference", single, std::move(peer));
    const auto* conv = std::get_if<ops::Conv2dShape>(&task);
    if (conv == nullptr) return;
    add("portable", single, single.prepare({.tuning = tuning, .portable = true}));
    ops::Conv2dShape fused = *conv;
    fused.layout = ops::Layout::nhwc;
    fused.finite_input = true;
    fused.activation = ops::Activation::relu();
    Trial& planar = trials_.emplace_back(device, *conv, Scalar::f16);
    add("f16", planar, planar.prepare({.tuning = tuning}));
    for (const Scalar type : {Scalar::f16, Scalar::f32}) {
      const std::string suffix(facts(type).name);
      Trial& trial = trials_.emplace_back(device, fused, type);
      add("relu_" + suffix, trial, trial.prepare({.tuning = tuning}));
      add("chained_" + suffix, trial, trial.prepare({.tuning = tuning, .chained = true}));
      if (conv->groups == 1) bounded_.push_back(&trial);
    }
    if (conv->groups == 1) return;
    fused.finite_input = false;
    Trial& unpromised = trials_.emplace_back(device, fused, Scalar::f16);
    add("any_input_f16", unpromised, unpromised.prepare({.tuning = tuning}));
  }

  void warm(Device& device) const { warm_up(device, columns_[0].second); }

  Json timed(Device& device) const {
    Json row = row_;
    for (const auto& [column, recorder] : columns_) row[column] = measure(device, recorder, kRuns);
    for (const Trial* trial : bounded_) {
      if (const auto least = least_microseconds(device, *trial, *bounded_[0])) {
        row["bound_" + std::string(facts(trial->type).name)] = *least;
      }
    }
    return row;
  }

 private:
  void add(const std::string& column, Trial& trial, Recorder recorder) {
    const double error = trial.error(recorder, kSamples);
    if (!(error <= trial.tolerance())) {
      throw Error(fmt::format("{}, {}: the error is {}", describe(trial.task), column, error));
    }
    row_["errors"][column] = error;
    columns_.emplace_back(column, std::move(recorder));
  }

  Json row_;
  std::deque<Trial> trials_;  // which the recorders point to
  std::vector<std::pair<std::string, Recorder>> columns_;
  std::vector<const Trial*> bounded_;  // f16 first
};

void run_benchmark(const Tuning* tuning) {
  Device device;
  std::vector<std::future<std::unique_ptr<Workload>>> coming;
  for (const Task& task : workloads()) {
    coming.push_back(std::async(std::launch::async, [&device, task, tuning] {
      return std::make_unique<Workload>(device, task, tuning);
    }));
  }
  std::vector<std::unique_ptr<Workload>> ready;
  ready.reserve(coming.size());
  for (auto& workload : coming) ready.push_back(workload.get());
  ready[0]->warm(device);
  for (const auto& workload : ready) fmt::print("{}\n", workload->timed(device).dump());
}

}  // namespace
}  // namespace shadergen::reference

int main(int argc, char** argv) {
  using namespace shadergen;
  try {
    if (argc > 2) throw Error("usage: kernel_bench [TUNING_FILE]");
    const Tuning tuning = argc == 2 ? Tuning::load(argv[1]) : Tuning();
    reference::run_benchmark(&tuning);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
