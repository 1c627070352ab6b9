#include "execute/tune/tune.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include <fmt/ranges.h>
#include "base/text.hpp"
#include "platform/driver_crash.hpp"

namespace shadergen::tool::tune {
namespace {

using TuneSpecs = std::map<const Template*, TuneSpec>;

TuneSpecs sections_named(const Project& project, const std::string& wanted) {
  TuneSpecs sections;
  std::set<std::string> names;
  for (const Template& owner : project.templates) {
    if (!owner.op.tune) continue;
    TuneSpec section = read_tune_spec(owner.op);
    names.insert(section.name);
    if (wanted.empty() || section.name == wanted) sections.emplace(&owner, std::move(section));
  }
  if (names.empty()) fail(Location{}, "no op has a 'tune' section in its spec");
  if (sections.empty() || (wanted.empty() && names.size() > 1)) {
    fail(Location{}, "choose one of these with --op: {}", fmt::to_string(fmt::join(names, ", ")));
  }
  return sections;
}

lang::Bindings problem_of(const TuneSpecs& sections, const lang::Bindings& overrides) {
  lang::Bindings problem;
  for (const auto& [owner, section] : sections) {
    for (const auto& [name, value] : section.problem) {
      if (find(problem, name) == nullptr) problem.emplace_back(name, value);
    }
  }
  for (const auto& [name, value] : overrides) {
    if (find(problem, name) == nullptr) {
      std::vector<std::string_view> known;
      for (const auto& entry : problem) known.push_back(entry.first);
      fail(Location{}, "the problem has no '{}'{}", name, did_you_mean(name, known));
    }
    define(problem, name, value);
  }
  return problem;
}

// Otherwise every value of such a name would give one candidate, and the search would seem done.
void check_tried_names(const spec::YamlNode& yaml, const TuneSpec& section,
                       const std::vector<TunableKernel>& kernels) {
  std::set<std::string> fields;
  bool has_kernel = false;
  for (const TunableKernel& tunable : kernels) {
    if (tunable.section != &section) continue;
    has_kernel = true;
    for (const SharedKernel& kernel : {tunable.launch.kernel, tunable.launch.prepare_kernel}) {
      if (!kernel) continue;
      const NamedArguments arguments(kernel->info());
      for (const std::string_view field : arguments.fields()) fields.emplace(field);
    }
  }
  for (const auto& [name, values] : section.tried) {
    if (!has_kernel || fields.contains(name) || is_read_in(yaml, name)) continue;
    const std::string meant = did_you_mean(name, {fields.begin(), fields.end()});
    fail(values->where(), "'{}' under 'try' sets no constant, and no expression reads it{}", name,
         meant.empty() ? "; for a macro or a template's parameter, use 'forall'" : meant);
  }
}

std::vector<TunableKernel> tunable_kernels(const Compilation& compilation,
                                           const TuneSpecs& sections, const lang::Bindings& problem,
                                           const DeviceInfo& device) {
  std::vector<TunableKernel> kernels;
  for (const BuiltKernel& built : compilation.kernels) {
    const auto found = sections.find(built.job->owner);
    if (found == sections.end() || !agrees(*built.job->variant, problem)) continue;
    const TuneSpec& section = found->second;
    const lang::ScopePtr scope =
        lang::nested_scope(kernel_scope(device, *built.kernel, *built.job->variant), problem);
    TunableKernel tunable{&section,
                          {&section.launch, load_kernel(*built.kernel), nullptr, scope},
                          axes_of(section.tried, scope)};
    if (section.launch.prepare) {
      const auto prepare_kernel =
          std::ranges::find_if(compilation.kernels, [&](const BuiltKernel& other) {
            return other.job->owner->op.name == section.launch.prepare->name &&
                   agrees(*other.job->variant, problem);
          });
      if (prepare_kernel == compilation.kernels.end()) {
        fail(section.launch.prepare->where, "no kernel of an op '{}' agrees with the problem",
             section.launch.prepare->name);
      }
      tunable.launch.prepare_kernel = load_kernel(*prepare_kernel->kernel);
    }
    kernels.push_back(std::move(tunable));
  }
  for (const auto& [owner, section] : sections)
    check_tried_names(*owner->op.tune, section, kernels);
  return kernels;
}

class Search {
 public:
  Search(SearchSpace& space, DeviceExecutor& executor, const TuneOptions& options)
      : space_(space),
        executor_(executor),
        options_(options),
        evaluator_(executor, options.tolerance) {}

  // Half of the budget is spread over the space, and the rest goes round the best so far.
  std::vector<Outcome> from(Candidate reference) && {
    constexpr std::size_t kBatch = 16;
    constexpr std::size_t kLeaders = 3;
    run({std::move(reference)});
    while (outcomes_.size() < options_.budget) {
      const std::size_t count = std::min(kBatch, options_.budget - outcomes_.size());
      std::vector<Candidate> batch;
      if (2 * outcomes_.size() >= options_.budget) {
        std::vector<Candidate> leaders;
        for (const Outcome& outcome : outcomes_ | std::views::take(kLeaders)) {
          leaders.push_back(outcome.candidate);
        }
        batch = space_.near(leaders, count);
      }
      std::ranges::move(space_.sample(count - batch.size()), std::back_inserter(batch));
      if (batch.empty()) break;
      run(std::move(batch));
    }
    retime_leaders();
    if (options_.progress) options_.progress(options_.budget, options_.budget, "");
    return std::move(outcomes_);
  }

 private:
  void run(std::vector<Candidate> batch) {
    // Making a pipeline takes far longer than timing it, and needs no quiet device.
    std::vector<Dispatch> dispatches;
    for (const Candidate& candidate : batch)
      std::ranges::move(candidate.launch.bare_dispatches(), std::back_inserter(dispatches));
    const DriverCrashReport crash_report("one of the candidates, as their pipelines were made");
    executor_.prepare(dispatches);
    for (Candidate& candidate : batch) {
      if (options_.progress)
        options_.progress(outcomes_.size(), options_.budget, candidate.choice.kernel);
      outcomes_.push_back(evaluator_.evaluate(std::move(candidate)));
    }
    rank();
  }

  // The least of many noisy times is partly luck, and a device's speed drifts. So the leaders are
  // timed again in turn, until whichever leads has been timed several times.
  void retime_leaders() {
    constexpr std::size_t kFinalists = 3;
    constexpr int kLeastRounds = 3;
    constexpr int kMostRounds = 8;
    const std::size_t each_round = outcomes_[0].times.size();
    for (int round = 0; round < kMostRounds; ++round) {
      if (round >= kLeastRounds && outcomes_[0].times.size() > kLeastRounds * each_round) return;
      for (Outcome& leader : outcomes_ | std::views::take(kFinalists)) {
        if (!leader.rejection.empty()) continue;
        Outcome again = evaluator_.evaluate(leader.candidate);
        if (again.rejection.empty()) {
          again.times.insert(again.times.end(), leader.times.begin(), leader.times.end());
          std::ranges::sort(again.times);
        }
        leader = std::move(again);
      }
      rank();
    }
  }

  void rank() {
    std::ranges::sort(outcomes_, {}, [](const Outcome& outcome) {
      return std::pair(!outcome.rejection.empty(), outcome.microseconds());
    });
  }

  SearchSpace& space_;
  DeviceExecutor& executor_;
  const TuneOptions& options_;
  Evaluator evaluator_;
  std::vector<Outcome> outcomes_;
};

// Whether the middle halves of their times overlap, or the lead is less than a device drifts.
bool ties_with(const Outcome& best, const Outcome& other) {
  constexpr double kLeastLead = 1.02;
  return other.quartile(1) <= best.quartile(3) ||
         other.microseconds() <= best.microseconds() * kLeastLead;
}

}  // namespace

TuneResult tune(const Compilation& compilation, DeviceExecutor& executor,
                const TuneOptions& options) {
  const TuneSpecs sections = sections_named(compilation.plan.project, options.name);
  const lang::Bindings problem = problem_of(sections, options.problem);
  if (has_error(compilation.messages)) throw Error(compilation.messages);
  const DeviceInfo device = executor.device();
  SearchSpace space(tunable_kernels(compilation, sections, problem, device), device);
  std::optional<Candidate> reference = space.first(options.reference);
  if (!reference) {
    fail(Location{},
         "no kernel{} agrees with the problem, passes its 'where' and fits the device{}",
         options.reference.empty() ? "" : fmt::format(" named '{}'", options.reference),
         space.refusal().empty() ? "" : ": " + space.refusal());
  }

  TuneResult result{.winner = {device.name, sections.begin()->second.name},
                    .reference = reference->choice};
  result.outcomes = Search(space, executor, options).from(std::move(*reference));
  if (const Outcome& best = result.outcomes[0]; !best.rejection.empty()) {
    fail(Location{}, "no candidate gives the same result twice, not even the reference: {}",
         best.rejection);
  }
  for (const auto& [name, value] : problem) result.winner.problem[name] = value_text(value);
  result.winner.choice = result.outcomes[0].candidate.choice;
  result.winner.microseconds = std::round(result.outcomes[0].microseconds() * 100) / 100;
  return result;
}

std::string ranking(const TuneResult& result, std::size_t rows) {
  const std::vector<Outcome>& all = result.outcomes;
  const auto rejected =
      std::ranges::find_if(all, [](const Outcome& outcome) { return !outcome.rejection.empty(); });
  std::string text = fmt::format("{} on {}\n{}\n\n", result.winner.op, result.winner.device,
                                 to_string(result.winner.problem));
  const bool has_flops =
      std::any_of(all.begin(), rejected, [](const Outcome& one) { return one.work.flops != 0; });
  const auto rates = [&](std::string_view bytes, std::string_view flops) {
    return has_flops ? fmt::format("{:>8} {:>8}", bytes, flops) : fmt::format("{:>8}", bytes);
  };
  text += fmt::format("rank         us  spread  vs best {}  difference  kernel\n",
                      rates("GB/s", "GFLOP/s"));
  const auto tied = std::count_if(
      all.begin(), rejected, [&](const Outcome& outcome) { return ties_with(all[0], outcome); });
  for (std::size_t rank = 1; const Outcome& outcome : std::span(all.begin(), rejected)) {
    const bool is_reference = outcome.candidate.choice == result.reference;
    if (rank <= rows || is_reference) {
      const double median = outcome.microseconds();
      text += fmt::format("{:>4} {:10.2f} {:6.1f}% {:7.2f}x {}  {:10}  {}\n",
                          tied > 1 && ties_with(all[0], outcome) ? "tie" : fmt::to_string(rank),
                          median, 100 * (outcome.quartile(3) - outcome.quartile(1)) / median,
                          median / all[0].microseconds(),
                          rates(rate_text(outcome.work.gigabytes_per_second(median * 1e-6)),
                                rate_text(outcome.work.gigaflops_per_second(median * 1e-6))),
                          is_reference ? "reference" : fmt::format("{:.1e}", outcome.difference),
                          to_string(outcome.candidate.choice));
    }
    ++rank;
  }
  if (tied > 1) {
    text += fmt::format(
        "\nA tie: {} candidates are within the noise of the fastest time. The first is kept.",
        tied);
  }
  text += fmt::format("\n{} timed, {} rejected\n", rejected - all.begin(), all.end() - rejected);
  for (const Outcome& outcome : std::span(rejected, all.end()) | std::views::take(rows)) {
    text += fmt::format("  {}: {}\n", to_string(outcome.candidate.choice), outcome.rejection);
  }
  return text;
}

}  // namespace shadergen::tool::tune
