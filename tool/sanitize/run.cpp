#include <algorithm>

#include "platform/parallel.hpp"
#include "sanitize/machine/machine.hpp"

namespace shadergen::tool::sanitize {
namespace {

// Workgroups first run in parallel. If two turn out to share a byte that either writes, what they
// did is undone and they run again in order, so that no report depends on the threads' timing.
class Attempt {
 public:
  explicit Attempt(Launch& launch) : launch_(launch) {}

  // Nothing if it must be made again.
  std::optional<Result> run() {
    if (launch_.is_parallel) {
      const unsigned threads =
          launch_.options.threads != 0 ? launch_.options.threads : usable_cores();
      machines_.resize(std::min<uint64_t>({threads, kMaxMachines, launch_.grid.size()}));
      parallel_for(machines_.size(), spirv::word(machines_.size()),
                   [&](size_t number) { until_restart([&] { run_share(spirv::word(number)); }); });
    } else {
      until_restart([&] { run_in_order(); });
    }
    if (!launch_.must_restart()) return collect();
    launch_.undo_writes();
    return std::nullopt;
  }

 private:
  using Status = Machine::Status;

  void until_restart(const std::function<void()>& work) {
    try {
      work();
    } catch (const Restart&) {
      return;
    } catch (...) {
      launch_.limit = 0;
      throw;
    }
  }

  void stop_at(uint64_t ordinal) {
    uint64_t limit = launch_.limit;
    while (ordinal < limit && !launch_.limit.compare_exchange_weak(limit, ordinal)) {
    }
  }

  void run_share(uint32_t number) {
    // Neighbours write to the same pages, so each thread takes a run of them.
    const uint64_t batch =
        std::clamp<uint64_t>(launch_.grid.size() / machines_.size() / 16, 1, 256);
    for (uint64_t first = 0; (first = next_.fetch_add(batch)) < launch_.limit;) {
      if (!machines_[number]) machines_[number] = std::make_unique<Machine>(launch_, number);
      Machine& machine = *machines_[number];
      for (uint64_t ordinal = first; ordinal < first + batch && ordinal < launch_.limit;
           ++ordinal) {
        machine.start(ordinal);
        Status status = Status::waiting;
        while (status == Status::waiting) status = machine.resume();
        if (status == Status::stopped) return stop_at(ordinal);
      }
    }
  }

  // A workgroup that waits for another is set aside, as on a device with room for a few at once.
  void run_in_order() {
    struct Resident {
      Machine* machine;
      uint64_t changes;  // of atomics, when it last ran
    };
    std::vector<Resident> waiting;
    std::vector<Machine*> idle;
    uint64_t finished = 0;
    while (finished < launch_.grid.size()) {
      auto chosen = std::ranges::find_if(
          waiting, [&](const Resident& one) { return one.changes != launch_.atomic_changes; });
      if (chosen == waiting.end() && next_ < launch_.grid.size() && waiting.size() < kMaxMachines) {
        if (idle.empty()) {
          machines_.push_back(std::make_unique<Machine>(launch_, spirv::word(machines_.size())));
          idle.push_back(machines_.back().get());
        }
        idle.back()->start(next_++);
        chosen = waiting.insert(waiting.end(), {idle.back(), 0});
        idle.pop_back();
      }
      if (chosen == waiting.end()) chosen = waiting.begin();
      const Status status = chosen->machine->resume();
      chosen->changes = launch_.atomic_changes;
      if (status == Status::stopped) break;
      if (status == Status::waiting) continue;
      idle.push_back(chosen->machine);
      waiting.erase(chosen);
      ++finished;
    }
    launch_.limit = finished;
  }

  Result collect() {
    Result result{.workgroups = launch_.limit};
    const uint64_t last = launch_.is_parallel ? result.workgroups : UINT64_MAX;
    std::vector<FromWorkgroup<Finding>> all;
    uint64_t first_non_finite = last;
    for (const std::unique_ptr<Machine>& machine : machines_) {
      if (!machine) continue;
      std::ranges::move(machine->findings, std::back_inserter(all));
      if (machine->first_non_finite && machine->first_non_finite->ordinal <= first_non_finite) {
        first_non_finite = machine->first_non_finite->ordinal;
        result.first_non_finite = machine->first_non_finite->what;
      }
    }
    std::ranges::stable_sort(all, {}, &FromWorkgroup<Finding>::ordinal);
    std::set<std::string> keys;
    for (auto& [ordinal, finding] : all) {
      if (ordinal <= last && keys.insert(finding.key).second) {
        result.findings.push_back(std::move(finding));
      }
    }
    return result;
  }

  Launch& launch_;
  std::vector<std::unique_ptr<Machine>> machines_;
  std::atomic<uint64_t> next_ = 0;
};

}  // namespace

Result run(const Program& program, const Dispatch& dispatch, const Options& options) {
  const Code& code = program.code();
  const Grid grid(dispatch, options.max_workgroups, code.polls_storage && code.releases);
  Lessons lessons{.in_order = code.order_matters || options.threads == 1 || grid.size() <= 1};
  while (true) {
    Launch launch(code, dispatch, options, grid, lessons);
    if (std::optional<Result> result = Attempt(launch).run()) return *std::move(result);
  }
}

}  // namespace shadergen::tool::sanitize
