#include "execute/formula/reduction.hpp"

#include <algorithm>
#include <cmath>

#include "template/lang/fault.hpp"

namespace shadergen::tool::formula {

enum class Reduction { sum, mean, prod, min, max, argmin, argmax, any, all, len };
constexpr std::string_view kReductionNames[] = {"sum",    "mean",   "prod", "min", "max",
                                                "argmin", "argmax", "any",  "all", "len"};

class Accumulator {
 public:
  // `unit` is 0 for integers, which do not round.
  Accumulator(Reduction reduction, double unit) : reduction_(reduction), unit_(unit) {
    if (reduction == Reduction::prod) so_far_.value = 1;
  }

  bool is_empty() const { return count_ == 0; }

  void add(Approximate term) {
    using enum Reduction;
    const double square = term.value * term.value;
    if (reduction_ == sum || reduction_ == mean) {
      so_far_ = {so_far_.value + term.value, so_far_.variance + term.variance};
      squares_ += square;
    } else if (reduction_ == prod) {
      const double before = so_far_.value * so_far_.value;
      so_far_ = {so_far_.value * term.value,
                 square * so_far_.variance + before * (term.variance + unit_ * square)};
    } else if (reduction_ == any || reduction_ == all) {
      so_far_.value += term.value != 0 ? 1 : 0;
    } else if (count_ == 0 || beats_the_best(term.value)) {
      so_far_ = term;
      best_at_ = count_;
    }
    ++count_;
  }

  Approximate result() const {
    using enum Reduction;
    // In whatever order a kernel adds, each partial sum is rounded. It holds half the terms on
    // average, and where those share a sign it climbs steadily to the total.
    const double partial_squares = squares_ / 2 + so_far_.value * so_far_.value / 3;
    const Approximate total{so_far_.value, so_far_.variance + unit_ * partial_squares * count_};
    if (reduction_ == sum) return total;
    if (reduction_ == prod) return so_far_;
    if (reduction_ == any) return {so_far_.value > 0 ? 1.0 : 0};
    if (reduction_ == all) return {so_far_.value == count_ ? 1.0 : 0};
    if (reduction_ == len) return {count_};
    if (is_empty())
      lang::fault("{} is taken of nothing", kReductionNames[static_cast<int>(reduction_)]);
    if (reduction_ == mean) return {total.value / count_, total.variance / (count_ * count_)};
    return reduction_ == min || reduction_ == max ? so_far_ : Approximate{best_at_};
  }

 private:
  // The first NaN wins, as in NumPy.
  bool beats_the_best(double value) const {
    if (std::isnan(so_far_.value) || std::isnan(value)) return !std::isnan(so_far_.value);
    const bool wants_least = reduction_ == Reduction::min || reduction_ == Reduction::argmin;
    return wants_least ? value < so_far_.value : value > so_far_.value;
  }

  Reduction reduction_;
  double unit_;
  Approximate so_far_;
  double count_ = 0;
  double squares_ = 0;
  double best_at_ = 0;
};

Series only(const Numeric& number) {
  return {[get = number.get](Accumulator& to) { to.add(get()); }, number.is_integer, number.reads};
}

Series concatenated(const std::vector<Series>& parts) {
  Series all{[parts](Accumulator& to) {
               for (const Series& part : parts) part.feed(to);
             },
             std::ranges::all_of(parts, &Series::is_integer)};
  for (const Series& part : parts) all.reads.insert(part.reads.begin(), part.reads.end());
  return all;
}

Series filtered(const Numeric& test, const Series& body) {
  Series kept = body;
  kept.feed = [decide = test.get, feed = body.feed](Accumulator& to) {
    if (decide().value != 0) feed(to);
  };
  kept.reads.insert(test.reads.begin(), test.reads.end());
  return kept;
}

Series looped(Variable variable, const std::vector<Numeric>& range, const Series& body,
              double& iterations) {
  if (!std::ranges::all_of(range, &Numeric::is_integer)) lang::fault("range takes integers");
  Series loop = body;
  loop.feed = [variable, range, feed = body.feed, &iterations](Accumulator& to) {
    const double start = range[0].get().value;
    const double step = range[2].get().value;
    if (step == 0) lang::fault("the step of a range cannot be zero");
    const double count = std::max(std::ceil((range[1].get().value - start) / step), 0.0);
    iterations += count;
    if (!(iterations <= kMaxIterations)) {
      lang::fault(
          "this takes more than the limit of {:.0f} iterations; use smaller cases, or a "
          "reference in Python",
          kMaxIterations);
    }
    for (int64_t i = 0; i < static_cast<int64_t>(count); ++i) {
      *variable = {start + static_cast<double>(i) * step};
      feed(to);
    }
  };
  loop.reads.erase(variable);
  loop.reads.merge(reads_of(range));
  return loop;
}

std::span<const std::string_view> reduction_names() { return kReductionNames; }

Numeric reduced(std::string_view name, const Series& series, const Numeric* fallback,
                double roundoff) {
  const auto reduction =
      static_cast<Reduction>(std::ranges::find(kReductionNames, name) - kReductionNames);
  const Numeric otherwise = fallback != nullptr ? *fallback : Numeric{.is_integer = true};
  const auto get = [reduction, feed = series.feed, if_empty = otherwise.get,
                    unit = series.is_integer ? 0 : roundoff * roundoff] {
    Accumulator accumulator(reduction, unit);
    feed(accumulator);
    return accumulator.is_empty() && if_empty ? if_empty() : accumulator.result();
  };
  const bool is_integer =
      reduction >= Reduction::argmin || (reduction != Reduction::mean && series.is_integer);
  Numeric result{get, is_integer && otherwise.is_integer, series.reads};
  result.reads.insert(otherwise.reads.begin(), otherwise.reads.end());
  return result;
}

}  // namespace shadergen::tool::formula
