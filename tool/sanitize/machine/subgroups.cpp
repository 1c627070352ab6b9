#include <algorithm>
#include <cstring>

#include "sanitize/machine/machine.hpp"

namespace shadergen::tool::sanitize {
namespace {

// Calls `use` for the lanes within each aligned run of `size`, which is a power of two.
template <typename F>
void for_each_cluster(const LaneList& lanes, uint32_t size, F use) {
  for (auto first = lanes.begin(); first != lanes.end();) {
    const auto last = std::upper_bound(first, lanes.end(), *first | (size - 1));
    use(std::span<const uint16_t>(first, last));
    first = last;
  }
}

}  // namespace

void Machine::shuffle(const Step& step) {
  const Register& source = operand(step, 0);
  const Register& wanted = operand(step, 1);
  Register& made = regs_.overwrite(result(step));
  const uint32_t size = code_.subgroup_size;
  for_each_cluster(active_.lanes, size, [&](std::span<const uint16_t> lanes) {
    const uint32_t first = lanes.front() / size * size;
    for (const uint16_t lane : lanes) {
      const uint64_t id = wanted[lane];
      const bool is_active =
          id < size && (lanes.size() == size || std::ranges::binary_search(lanes, first + id));
      made.set(lane, is_active ? source[first + spirv::word(id)] : 0);
      Undefined undefined = wanted.undefined(lane);
      if (undefined.bits != 0) {
        undefined.bits = made.all_bits();
      } else {
        undefined = is_active ? source.undefined(first + spirv::word(id))
                              : made_by(step, lane, made.all_bits(), wanted.signed_at(lane));
      }
      regs_.mark(made, lane, undefined);
    }
  });
}

void Machine::reduce(const Step& step) {
  const Reduction& how = code_.reductions[step.detail];
  const Operation& operation = operations_[how.operation];
  const Register& source = operand(step, 0);
  Register& made = regs_.overwrite(result(step));
  for_each_cluster(active_.lanes, how.cluster, [&](std::span<const uint16_t> lanes) {
    uint64_t total = operand(step, 1).value;
    Undefined undefined;
    const auto give = [&](uint32_t lane) {
      made.set(lane, total);
      regs_.mark(made, lane, undefined);
    };
    for (const uint16_t lane : lanes) {
      if (how.mode == spirv::GroupOperation::ExclusiveScan) give(lane);
      if (source.taint != Taint::none) {
        const Undefined own = source.undefined(lane);
        const uint64_t bits =
            operation.undefined_bits({total, source[lane]}, {undefined.bits, own.bits});
        if (undefined.bits == 0) undefined = own;
        undefined.bits = bits;
      }
      total = lane == lanes.front() ? source[lane] : operation.one({total, source[lane]});
      if (how.mode == spirv::GroupOperation::InclusiveScan) give(lane);
    }
    if (how.mode != spirv::GroupOperation::Reduce) return;
    for (const uint16_t lane : lanes) give(lane);
  });
}

void Machine::whole_subgroup(const Step& step) {
  const uint32_t size = code_.subgroup_size;
  for_each_cluster(active_.lanes, size, [&](std::span<const uint16_t> lanes) {
    const auto differs = [&](Reg reg) {
      const Register& values = regs_[reg];
      return !values.uniform && std::ranges::any_of(lanes, [&](uint16_t lane) {
        return values[lane] != values[lanes.front()];
      });
    };
    if (lanes.size() == size && std::ranges::none_of(code_.operands(step), differs)) return;
    report(Kind::undefined_operation, step.site, {}, [&](Finding& finding) {
      finding.text = fmt::format(
          "{} uses a cooperative matrix, but {}", who(lanes.front()),
          lanes.size() != size
              ? fmt::format("only {} of the {} invocations of its subgroup do", lanes.size(), size)
              : fmt::format("the {} invocations of its subgroup do not agree on where it lies",
                            size));
    });
  });
}

template <typename T>
void Machine::multiply_subgroup(const Step& step, uint32_t first_lane) {
  const auto [m, n, k, is_float] = code_.products[step.detail];
  const uint32_t size = code_.subgroup_size;
  elements_.resize(size_t{step.operands} * size + kChunk);
  for (uint32_t i = 0; i < step.operands; ++i) {
    const auto* lanes = static_cast<const uint32_t*>(regs_.lanes_of(operand(step, i)));
    std::copy_n(lanes + first_lane, size, &elements_[size_t{i} * size]);
  }
  const auto padded = [&](uint32_t count) { return (count + size - 1) / size * size; };
  const uint32_t* const a = elements_.data();
  const uint32_t* const b = a + padded(m * k);
  uint32_t* const c = elements_.data() + padded(m * k) + padded(k * n);
  for (size_t row = 0; row < m; ++row) {
    for (size_t column = 0; column < n; column += kChunk) {
      T sums[kChunk];
      std::memcpy(sums, c + row * n + column, sizeof sums);
      for (size_t along = 0; along < k; ++along) {
        const T factor = std::bit_cast<T>(a[row * k + along]);
        const uint32_t* const others = b + along * n + column;
        for (size_t i = 0; i < kChunk; ++i) sums[i] += factor * std::bit_cast<T>(others[i]);
      }
      std::memcpy(c + row * n + column, sums, std::min<size_t>(kChunk, n - column) * sizeof(T));
    }
  }
  for (uint32_t i = 0; i < step.results; ++i) {
    std::copy_n(c + size_t{i} * size, size, result(step, i).as<uint32_t>() + first_lane);
  }
}

// An undefined element spoils its row of the result if it is A's, and its column if it is B's.
void Machine::mark_product(const Step& step, uint32_t first_lane) {
  const auto [m, n, k, is_float] = code_.products[step.detail];
  const uint32_t size = code_.subgroup_size;
  const auto element = [&](uint32_t first_operand, uint32_t number) {
    return operand(step, first_operand + number / size).undefined(first_lane + number % size);
  };
  std::vector<Undefined> rows(m);
  std::vector<Undefined> columns(n);
  for (uint32_t i = 0; i < m * k; ++i) {
    if (rows[i / k].bits == 0) rows[i / k] = element(0, i);
  }
  for (uint32_t i = 0; i < k * n; ++i) {
    if (columns[i % n].bits == 0) columns[i % n] = element((m * k + size - 1) / size, i);
  }
  for (uint32_t i = 0; i < m * n; ++i) {
    Undefined undefined = element(step.operands - step.results, i);
    if (undefined.bits == 0) undefined = rows[i / n].bits != 0 ? rows[i / n] : columns[i % n];
    if (undefined.bits == 0) continue;
    undefined.bits = UINT32_MAX;
    regs_.mark(result(step, i / size), first_lane + i % size, undefined);
  }
}

void Machine::multiply_add(const Step& step) {
  for (uint32_t i = 0; i < step.results; ++i) regs_.overwrite(result(step, i));
  const bool has_undefined = std::ranges::any_of(
      code_.operands(step), [&](Reg reg) { return regs_[reg].taint != Taint::none; });
  const uint32_t size = code_.subgroup_size;
  for_each_cluster(active_.lanes, size, [&](std::span<const uint16_t> lanes) {
    const uint32_t first_lane = lanes.front() / size * size;
    if (lanes.size() != size) {
      // That is a finding already, and the other lanes hold anything.
      for (uint32_t i = 0; i < step.results; ++i) {
        for (const uint16_t lane : lanes) result(step, i).set(lane, 0);
      }
      return;
    }
    if (code_.products[step.detail].is_float) {
      multiply_subgroup<float>(step, first_lane);
    } else {
      multiply_subgroup<uint32_t>(step, first_lane);
    }
    if (has_undefined) mark_product(step, first_lane);
  });
}

}  // namespace shadergen::tool::sanitize
