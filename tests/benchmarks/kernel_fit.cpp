// Fits the rates of conv2d's cost model to the times that kernel_sweep prints, and prints them for
// runtime/ops/conv2d/rates.cpp.
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <iostream>
#include <random>
#include <ranges>
#include <sstream>

#include "conv2d/problem.hpp"

namespace shadergen::ops {
namespace {

constexpr DeviceTraits kH100{.units = 132, .shared_bytes = 49152, .threads = 1024, .fragment = 16};

struct Sample {
  WorkEstimate work;
  DeviceTraits traits;
  double nanoseconds;
};
// The samples of each problem, fastest first.
using Problems = std::vector<std::vector<Sample>>;
using RateList = std::array<double, sizeof(CostRates) / sizeof(double)>;

// In the order of the members.
constexpr std::string_view kRateNames[] = {"product",
                                           "instruction",
                                           "subgroup_stage",
                                           "shared_line",
                                           "weight_line",
                                           "pixel_line",
                                           "weight_byte",
                                           "pixel_byte",
                                           "missed_weight_line",
                                           "stored_line",
                                           "lone_product",
                                           "lone_instruction",
                                           "lone_shared_line",
                                           "lone_weight_line",
                                           "lone_pixel_line",
                                           "lone_byte",
                                           "lone_stored_line",
                                           "start",
                                           "stage",
                                           "round",
                                           "pixel_wait",
                                           "weight_wait",
                                           "launch",
                                           "tensor_byte",
                                           "shared_bytes",
                                           "spare_registers",
                                           "comfort",
                                           "crowding",
                                           "cached_code",
                                           "uncached_code",
                                           "unit_overlap",
                                           "wait_overlap",
                                           "late_start",
                                           "early_byte"};
static_assert(std::size(kRateNames) == std::tuple_size_v<RateList>);

ConvProblem conv_problem(const Problem& problem) {
  const auto size = [&](const std::string& name) {
    return static_cast<std::uint32_t>(std::stoul(problem.at(name)));
  };
  const auto pair = [&](const std::string& name) {
    return Hw{size(name + "_H"), size(name + "_W")};
  };
  const std::uint32_t groups = size("GROUPS");
  return {{.input = {size("BATCH"), groups * size("IN_C"), size("IN_H"), size("IN_W")},
           .out_channels = groups * size("OUT_C"),
           .window = {pair("KERNEL"), pair("STRIDE"), pair("PAD"), pair("DILATION")},
           .groups = groups,
           .layout = size("CHANNELS_LAST") != 0 ? Layout::nhwc : Layout::nchw,
           .residual = size("RESIDUAL") != 0,
           .finite_input = size("FINITE_INPUT") != 0},
          problem.at("DTYPE") == "half" ? Scalar::f16 : Scalar::f32,
          kH100};
}

// Those of the input's times that `rates` are for.
Problems read_problems(std::istream& input, const CostRates& rates) {
  std::map<Problem, std::vector<Sample>> samples;
  for (std::string line; std::getline(input, line);) {
    std::istringstream words(line);
    double microseconds = 0;
    Problem problem;
    KernelChoice choice;
    words >> microseconds;
    for (std::string word; words >> word;) {
      const std::size_t equals = word.find('=');
      if (equals == std::string::npos) {
        choice.kernel = word;
      } else if (choice.kernel.empty()) {
        problem[word.substr(0, equals)] = word.substr(equals + 1);
      } else {
        choice.constants[word.substr(0, equals)] = std::stod(word.substr(equals + 1));
      }
    }
    const auto knobs = std::get<Specialization>(Specialization::of(choice));
    const ConvMethod& method = *method_of(knobs);
    const std::optional<WorkEstimate> work = method.work(conv_problem(problem), knobs);
    DeviceTraits traits = kH100;
    if (choice.constants["SLOT_BYTES"] > slot_bytes(Slot::half, traits.shared_bytes))
      traits.slot = Slot::whole;
    if (work && method.rates(conv_problem(problem), work->chained) == &rates &&
        is_practical(*work, traits))
      samples[problem].push_back({*work, traits, microseconds * 1000});
  }
  Problems problems;
  for (auto& [problem, some] : samples) {
    std::ranges::sort(some, {}, &Sample::nanoseconds);
    problems.push_back(std::move(some));
  }
  return problems;
}

// What counts is the order within a problem, and most of all that of the samples which are fast or
// which the model takes to be.
double loss(const Problems& problems, const CostRates& rates) {
  double total = 0;
  std::vector<double> expected;
  for (const std::vector<Sample>& samples : problems) {
    expected.clear();
    for (const Sample& sample : samples)
      expected.push_back(nanoseconds(sample.work, rates, sample.traits));
    const double least = std::ranges::min(expected);
    double weights = 0, sum = 0, squares = 0;
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const double nearness =
          std::max(samples[0].nanoseconds / samples[i].nanoseconds, least / expected[i]);
      const double weight = std::pow(nearness, 6);
      const double error = std::log(expected[i] / samples[i].nanoseconds);
      weights += weight;
      sum += weight * error;
      squares += weight * error * error;
    }
    total += squares / weights - 0.9 * (sum / weights) * (sum / weights);
  }
  return total;
}

CostRates fitted(const Problems& problems, const CostRates& start) {
  constexpr int kTrials = 20000;
  std::mt19937 random;
  std::normal_distribution<double> normal;
  const auto first = std::bit_cast<RateList>(start);
  RateList best = first;
  double least = HUGE_VAL;
  for (int trial = 0; trial < kTrials; ++trial) {
    RateList changed = best;
    const double reach = trial % 3 == 0 ? 0.5 : 0.08;
    for (int i = 0; i <= trial % 4; ++i)
      changed[random() % changed.size()] *= std::exp(reach * normal(random));
    double own =
        loss(problems, std::bit_cast<CostRates>(changed)) / static_cast<double>(problems.size());
    // A rate about which the times say little stays near where it was.
    for (std::size_t i = 0; i < first.size(); ++i) {
      if (first[i] != 0) own += 1e-5 * std::pow(std::log(changed[i] / first[i]), 2);
    }
    if (own < least) {
      least = own;
      best = changed;
    }
  }
  return std::bit_cast<CostRates>(best);
}

// The time of the model's favourite over that of the fastest, as a geometric mean.
double regret(const Problems& problems, const CostRates& rates) {
  double logs = 0;
  for (const std::vector<Sample>& samples : problems) {
    const auto favourite = std::ranges::min_element(samples, {}, [&](const Sample& sample) {
      return nanoseconds(sample.work, rates, sample.traits);
    });
    logs += std::log(favourite->nanoseconds / samples[0].nanoseconds);
  }
  return std::exp(logs / static_cast<double>(problems.size()));
}

void report(const CostRates& start) {
  const Problems problems = read_problems(std::cin, start);
  if (problems.empty()) throw Error("the input has no times of that kernel");
  const CostRates rates = fitted(problems, start);
  fmt::print("{} problems; the favourite takes {:.3f} times the least time, and took {:.3f}\n",
             problems.size(), regret(problems, rates), regret(problems, start));
  const auto values = std::bit_cast<RateList>(rates);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i] == 0) continue;
    fmt::print("    .{} = {},\n", kRateNames[i], std::stod(fmt::format("{:.3g}", values[i])));
  }
}

}  // namespace
}  // namespace shadergen::ops

int main(int argc, char** argv) {
  try {
    using namespace shadergen::ops;
    const std::map<std::string_view, const CostRates*> all{
        {"tensor", &kTensorRates},
        {"channels-last", &kChannelsLastRates},
        {"chained-tensor", &kChainedTensorRates},
        {"tiled", &kTiledRates},
        {"depthwise", &kDepthwiseRates},
        {"chained-depthwise", &kChainedDepthwiseRates}};
    if (argc != 2 || !all.contains(argv[1])) {
      throw shadergen::Error(
          fmt::format("usage: kernel_fit {} <TIMES", fmt::join(std::views::keys(all), "|")));
    }
    report(*all.at(argv[1]));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
