#include "conv2d_tensor.hpp"

#include <algorithm>
#include <bit>

namespace shadergen::ops {
namespace {

bool is_dense(const ConvProblem& problem, std::uint64_t fragment) {
  return problem.in_c * 2 <= fragment && problem.taps() > 1;
}

std::uint64_t k_frags_of(const ConvProblem& problem, std::uint64_t fragment) {
  return is_dense(problem, fragment) ? ceil_div(problem.in_c * problem.taps(), fragment)
                                     : ceil_div(problem.in_c, fragment) * problem.taps();
}

// What stage_patch.glslh and stage_gather.glslh derive.
struct Staging {
  std::uint64_t taps, tiles, slots, runs;
  std::uint64_t rows;    // of input that are not contiguous, for each channel
  std::uint64_t pixels;  // of output
};

std::uint64_t columns_of(const TensorKnobs& knobs) {
  return std::uint64_t{knobs.subgroups_n} * knobs.frags_n * knobs.fragment;
}

std::uint64_t row_slots_of(const ConvProblem& problem, const TensorKnobs& knobs) {
  const std::uint64_t align = knobs.tile_w % knobs.fragment == 0 ? 1 : knobs.store;
  return ceil_div(knobs.tile_w + problem.w.reach() / problem.w.stride, align) * align;
}

std::uint64_t row_columns_of(const ConvProblem& problem, const TensorKnobs& knobs) {
  return knobs.tile_w % knobs.fragment == 0 ? knobs.tile_w : row_slots_of(problem, knobs);
}

std::optional<Staging> patch_staging(const ConvProblem& problem, const TensorKnobs& knobs) {
  constexpr std::uint64_t kMostTaps = 49;
  constexpr std::uint64_t kMostReach = 256;
  const ConvAxis& h = problem.h;
  const ConvAxis& w = problem.w;
  const std::uint64_t columns = columns_of(knobs);
  const std::uint64_t row_slots = row_slots_of(problem, knobs);
  const std::uint64_t row_columns = row_columns_of(problem, knobs);
  const std::uint64_t tiles_x = ceil_div(w.out, knobs.tile_w);
  const bool aligned = w.in % knobs.load == 0 && w.out % knobs.store == 0 &&
                       knobs.tile_w % knobs.store == 0 &&
                       (tiles_x == 1 || knobs.tile_w * w.stride % knobs.load == 0);
  if (!aligned || is_dense(problem, knobs.fragment) || problem.taps() > kMostTaps ||
      std::max(h.reach(), w.reach()) > kMostReach || knobs.tile_h == 0 ||
      (knobs.tile_h - 1) * row_columns + knobs.tile_w > columns) {
    return {};
  }
  const std::uint64_t patch_h = (knobs.tile_h - 1) * h.stride + h.reach() + 1;
  const std::uint64_t patch_w = (knobs.tile_w - 1) * w.stride + w.reach() + 1;
  const std::uint64_t lead = (knobs.load - w.pad % knobs.load) % knobs.load;
  const std::uint64_t used = (columns - 1) / row_columns * row_slots + (columns - 1) % row_columns;
  const std::uint64_t tile_slots = knobs.tile_h * row_slots - w.reach() / w.stride;
  return Staging{.taps = problem.taps(),
                 .tiles = problem.batch * ceil_div(h.out, knobs.tile_h) * tiles_x,
                 .slots = h.stride * w.stride * (knobs.tile_h + h.reach() / h.stride) * row_slots +
                          (std::max(used + 1, tile_slots) - tile_slots),
                 .runs = patch_h * ceil_div(lead + patch_w, knobs.load),
                 .rows = tiles_x == 1 ? 1 : patch_h,
                 .pixels = std::uint64_t{knobs.tile_h} * knobs.tile_w};
}

std::optional<Staging> gather_staging(const ConvProblem& problem, const TensorKnobs& knobs) {
  const std::uint64_t plane = problem.h.out * problem.w.out;
  if (plane % knobs.store != 0 || plane % knobs.load != 0 || knobs.tile_h != 0) return {};
  if (knobs.load > 1 && !problem.pointwise()) return {};
  const std::uint64_t columns = columns_of(knobs);
  return Staging{.taps = 1,
                 .tiles = ceil_div(problem.pixels(), columns),
                 .slots = columns,
                 .runs = columns / knobs.load,
                 .rows = ceil_div(columns, problem.pointwise() ? plane : problem.w.out),
                 .pixels = columns};
}

bool is_well_formed(const TensorKnobs& knobs, const Machine& machine, std::uint64_t bytes) {
  const std::uint64_t lanes = knobs.fragment * knobs.fragment / 8;
  const auto powers = {knobs.subgroups_m, knobs.subgroups_n, knobs.subgroups_k, knobs.load,
                       knobs.store};
  return knobs.fragment == machine.fragment &&
         std::ranges::all_of(powers, std::has_single_bit<std::uint32_t>) &&
         knobs.threads == lanes * knobs.subgroups_m * knobs.subgroups_n * knobs.subgroups_k &&
         std::min({knobs.threads, knobs.frags_m, knobs.frags_n, knobs.depth, knobs.ahead,
                   knobs.buffers, knobs.drain}) > 0 &&
         knobs.buffers <= 2 && knobs.drain <= knobs.frags_n && knobs.load * bytes <= 16 &&
         knobs.store <= 4;
}

std::uint64_t drain_bytes_of(const TensorKnobs& knobs) {
  const std::uint64_t subgroups = knobs.subgroups_m * knobs.subgroups_n * knobs.subgroups_k;
  return subgroups * knobs.fragment * (knobs.drain * knobs.fragment / 4 + 2) * 16;
}

std::uint64_t bias_bytes_of(const TensorKnobs& knobs) {
  return std::uint64_t{4} * knobs.subgroups_m * knobs.frags_m * knobs.fragment;
}

std::uint32_t widest(std::uint64_t most, std::uint64_t size) {
  return static_cast<std::uint32_t>(std::min(most, size & (~size + 1)));
}

class TensorSpace {
 public:
  TensorSpace(const ConvProblem& problem, const Machine& machine)
      : problem_(problem), machine_(machine) {}

  std::vector<TensorKnobs> all() && {
    const std::uint32_t fragment = knobs_.fragment = machine_.fragment;
    for (knobs_.frags_m = 1; knobs_.frags_m <= 4; knobs_.frags_m *= 2) {
      for (knobs_.subgroups_m = 1; knobs_.subgroups_m <= 8; knobs_.subgroups_m *= 2) {
        const std::uint64_t rows = knobs_.frags_m * knobs_.subgroups_m * fragment;
        if (oversized(rows, problem_.out_c, fragment)) continue;
        for (const std::uint32_t frags : {1, 2, 3, 4, 7, 8}) {
          knobs_.frags_n = frags;
          if (knobs_.frags_m * frags > 16) continue;
          for (knobs_.subgroups_n = 1; knobs_.subgroups_n <= 8; knobs_.subgroups_n *= 2) {
            add_tiles();
          }
        }
      }
    }
    return std::move(space_);
  }

 private:
  void add_tiles() {
    const ConvAxis& w = problem_.w;
    const std::uint64_t columns = columns_of(knobs_);
    const std::uint64_t plane = problem_.h.out * w.out;
    knobs_.tile_h = knobs_.tile_w = 0;
    knobs_.store = widest(4, plane);
    if (!oversized(columns, problem_.pixels(), knobs_.fragment)) {
      add_sums(problem_.pointwise() ? widest(16 / problem_.bytes, plane) : 1);
    }
    if (problem_.taps() == 1 || is_dense(problem_, knobs_.fragment)) return;

    // Rows of whole fragments waste no columns, and the full width loads no halo twice.
    const std::uint64_t whole = knobs_.fragment;
    for (const std::uint64_t width : {whole, 2 * whole, 4 * whole, w.out}) {
      if (width > columns || oversized(width, w.out, 1)) continue;
      knobs_.tile_w = static_cast<std::uint32_t>(width);
      for (const std::uint64_t most_store : {4, 2}) {
        const std::uint32_t store = widest(most_store, w.out);
        if (most_store == 2 && (store == knobs_.store || width % whole == 0)) continue;
        knobs_.store = store;
        const std::uint64_t rows = (columns - width) / row_columns_of(problem_, knobs_) + 1;
        knobs_.tile_h =
            static_cast<std::uint32_t>(ceil_div(problem_.h.out, ceil_div(problem_.h.out, rows)));
        if (!oversized(rows, knobs_.tile_h, 1)) add_sums(widest(16 / problem_.bytes, w.in));
      }
      if (width == w.out) break;
    }
  }

  void add_sums(std::uint32_t widest_load) {
    const std::uint64_t taps = knobs_.patch() ? problem_.taps() : 1;
    const std::uint64_t blocks = k_frags_of(problem_, knobs_.fragment) / taps;
    for (knobs_.subgroups_k = 1; knobs_.subgroups_k <= 8; knobs_.subgroups_k *= 2) {
      const std::uint32_t subgroups = knobs_.subgroups_m * knobs_.subgroups_n * knobs_.subgroups_k;
      knobs_.threads = subgroups * knobs_.fragment * knobs_.fragment / 8;
      if (subgroups < 2 || subgroups > 16 || knobs_.threads > machine_.threads) continue;
      // As much at a time as shared memory holds.
      for (std::uint32_t rounds = 1;; ++rounds) {
        knobs_.drain = static_cast<std::uint32_t>(ceil_div(knobs_.frags_n, rounds));
        if (knobs_.drain == 1 ||
            drain_bytes_of(knobs_) + bias_bytes_of(knobs_) <= machine_.shared_bytes) {
          break;
        }
      }
      for (knobs_.depth = 1; knobs_.depth <= (taps == 1 ? 8 : 2); knobs_.depth *= 2) {
        const std::uint64_t stage_blocks = knobs_.depth * knobs_.subgroups_k;
        if (oversized(stage_blocks, blocks, 1)) continue;
        add_pipelines(widest_load, knobs_.depth * taps, blocks > stage_blocks);
      }
    }
  }

  void add_pipelines(std::uint32_t widest_load, std::uint64_t steps, bool several_stages) {
    for (knobs_.load = widest_load; knobs_.load * 4 >= widest_load && knobs_.load > 0;
         knobs_.load /= 2) {
      int found = 0;
      for (knobs_.ahead = 9; knobs_.ahead > 0 && found < 2; --knobs_.ahead) {
        if (steps % knobs_.ahead != 0 || knobs_.ahead * knobs_.frags_m * problem_.bytes > 40) {
          continue;
        }
        ++found;
        for (knobs_.buffers = 1; knobs_.buffers <= (several_stages ? 2 : 1); ++knobs_.buffers) {
          space_.push_back(knobs_);
        }
      }
    }
  }

  const ConvProblem& problem_;
  const Machine& machine_;
  TensorKnobs knobs_{};
  std::vector<TensorKnobs> space_;
};

}  // namespace

const Rates kTensorRates{.product = 1.8,
                         .instruction = 0.2,
                         .shared_line = 0.55,
                         .cache_line = 0.55,
                         .fetched = 0.025,
                         .stored = 0.04,
                         .lone_product = 8,
                         .lone_instruction = 1.5,
                         .lone_line = 1,
                         .start = 1200,
                         .stage = 100,
                         .barrier = 40,
                         .weight_wait = 150};

std::uint64_t tensor_weight_fragments(const ConvProblem& problem, std::uint64_t fragment) {
  return problem.groups * ceil_div(problem.out_c, fragment) *
         (k_frags_of(problem, fragment) + problem.taps());
}

std::optional<Work> work_of(const ConvProblem& problem, const Machine& machine,
                            const TensorKnobs& knobs) {
  if (!is_well_formed(knobs, machine, problem.bytes)) return {};
  const auto staging =
      knobs.patch() ? patch_staging(problem, knobs) : gather_staging(problem, knobs);
  if (!staging || knobs.depth * staging->taps % knobs.ahead != 0) return {};

  const std::uint64_t parts = problem.bytes / 2;
  const std::uint64_t subgroups = knobs.subgroups_m * knobs.subgroups_n * knobs.subgroups_k;
  const std::uint64_t rows = knobs.subgroups_m * knobs.frags_m * knobs.fragment;
  const std::uint64_t stage_k = knobs.subgroups_k * knobs.depth * knobs.fragment;
  const std::uint64_t octets = stage_k / 8;
  const std::uint64_t stages = ceil_div(k_frags_of(problem, knobs.fragment) / staging->taps,
                                        knobs.subgroups_k * knobs.depth);
  const std::uint64_t stage_bytes = staging->slots * (parts * octets + 1) * 16;
  const std::uint64_t shared_bytes =
      std::max(knobs.buffers * stage_bytes, drain_bytes_of(knobs)) + bias_bytes_of(knobs);
  const std::uint64_t turns = ceil_div(staging->runs * octets, knobs.threads);
  const std::uint64_t run_bytes = knobs.load * problem.bytes;
  const std::uint64_t frags = knobs.frags_m * knobs.frags_n;
  const std::uint64_t held = turns * (8 * ceil_div(run_bytes, 4) + 3);
  const std::uint64_t coming = knobs.ahead * knobs.frags_m * parts * 4;
  const std::uint64_t registers =
      (stages > 1 ? 8 * frags + held : std::max(8 * frags, held)) + coming + 8 * parts + 24;
  if (shared_bytes > machine.shared_bytes) return {};

  const std::uint64_t steps = stages * knobs.depth * staging->taps;
  const std::uint64_t sums = rows * columns_of(knobs) * knobs.subgroups_k;
  const std::uint64_t stores = rows * staging->pixels / knobs.store;
  const std::uint64_t rounds = knobs.frags_m * ceil_div(knobs.frags_n, knobs.drain);
  const bool dense = is_dense(problem, knobs.fragment);
  const std::uint64_t turn_instructions = (dense                                  ? 60
                                           : knobs.patch() || problem.taps() == 1 ? 20
                                                                                  : 45) +
                                          knobs.load * (parts == 1 ? 6 : 44);
  const std::uint64_t loaded = staging->runs * run_bytes * (knobs.patch() ? 1 : problem.w.stride);
  const auto count = [](std::uint64_t value) { return static_cast<double>(value); };
  return Work{
      .workgroups = problem.groups * ceil_div(problem.out_c, rows) * staging->tiles,
      .threads = count(knobs.threads),
      .registers = count(registers),
      .shared_bytes = count(shared_bytes),
      .products = count(subgroups * steps * frags * (parts == 1 ? 1 : 3)),
      .instructions =
          count(subgroups * (stages * turns * turn_instructions + turns * 40 +
                             steps * (knobs.frags_m + knobs.frags_n) * parts + rounds * 30 + 60) +
                stores * (8 + 5 * knobs.subgroups_k) / 32),
      .shared_lines = count(subgroups * steps * knobs.frags_n * parts * 4 +
                            stages * stage_bytes / 128 + sums / 16),
      .cache_lines = count(subgroups * (steps * knobs.frags_m * parts * 4 + stages * turns * 8) +
                           stages * stage_k * (staging->rows + loaded / 128) + stores / 16),
      .fetched = count(steps * knobs.subgroups_k * rows * knobs.fragment * problem.bytes +
                       stages * stage_k * (loaded + 32 * staging->rows) /
                           (knobs.patch() ? 1 : problem.taps())),
      .stored = count(rows * staging->pixels * problem.bytes),
      .stages = count(stages),
      .barriers = count(stages * (3 - knobs.buffers) + 2 * rounds),
      .weight_waits = count(steps / knobs.ahead)};
}

std::vector<TensorKnobs> tensor_space(const ConvProblem& problem, const Machine& machine) {
  return machine.fragment == 0 ? std::vector<TensorKnobs>{} : TensorSpace(problem, machine).all();
}

}  // namespace shadergen::ops
