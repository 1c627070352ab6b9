#include "execute/test/suite.hpp"

#include <algorithm>
#include <chrono>

#include "base/text.hpp"
#include "execute/dispatch/interpreter.hpp"
#include "execute/test/unused_names.hpp"
#include "platform/parallel.hpp"
#include "project/selection.hpp"

namespace shadergen::tool {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// Past the last subgroup size of the case at `index`.
size_t end_of_case(std::span<const Case> cases, size_t index) {
  size_t end = index;
  while (end < cases.size() && cases[end].kernel == cases[index].kernel &&
         cases[end].number == cases[index].number)
    ++end;
  return end;
}

// Records what a step of a case throws.
void guarded(CaseResult& result, const auto& step) {
  try {
    step();
  } catch (const Unsupported& error) {
    result.verdict = Verdict::skipped;
    const std::string_view reason = error.what();
    const bool names_it = reason.starts_with(result.kernel + ' ');
    result.skipped_because =
        names_it ? "it" + std::string(reason.substr(result.kernel.size())) : reason;
  } catch (const shadergen::Error& error) {
    result.verdict = Verdict::failed;
    result.messages.push_back({.text = error.what()});
  } catch (const Error& error) {
    result.verdict = Verdict::spec_fault;
    result.messages = error.diagnostics();
  }
}

class SuiteRun {
 public:
  SuiteRun(const TestOptions& options, const Request& request, const CaseContext& context,
           const SuiteListener& listener)
      : options_(options),
        request_(request),
        context_(context),
        listener_(listener),
        device_(context.executor.device()) {}

  std::vector<CaseResult> run() && {
    const std::vector<const BuiltKernel*>& selected = context_.catalogue.selected();
    for (auto first = selected.begin(); first != selected.end();) {
      const auto end = std::find_if(first, selected.end(), [&](const BuiltKernel* other) {
        return other->job->owner != (*first)->job->owner;
      });
      add_op({first, end});
      first = end;
    }
    // Enough for every core to make pipelines, and few enough to keep the progress line moving.
    constexpr size_t kBatch = 128;
    for (size_t first = 0, end = 0; first < cases_.size(); first = end) {
      end = end_of_case(cases_, std::min(first + kBatch, cases_.size()) - 1);
      run_batch(std::span(cases_).subspan(first, end - first));
    }
    clear_progress();
    add_kernels_without_cases();
    add_missing_variants();
    return std::move(results_);
  }

 private:
  static CaseResult result_for(const BuiltKernel& kernel) {
    return {.op = kernel.job->owner->op.name, .kernel = kernel.kernel->name};
  }

  void add_op(const std::vector<const BuiltKernel*>& kernels) {
    Diagnostics messages;
    try {
      for (const TestSpec& section : context_.catalogue.sections(*kernels[0]->job->owner)) {
        check_expectations(section);
        std::ranges::move(unused_names(section, kernels, context_.catalogue),
                          std::back_inserter(messages));
      }
    } catch (const Error& error) {
      messages = error.diagnostics();
    }
    listener_.on_messages(messages);
    for (const BuiltKernel* kernel : kernels) {
      if (!has_error(messages)) {
        add_kernel(*kernel);
        continue;
      }
      results_.push_back(result_for(*kernel));
      results_.back().verdict = Verdict::spec_fault;
      results_.back().messages = messages;
    }
  }

  void add_kernel(const BuiltKernel& kernel) {
    const std::vector<uint32_t> sizes =
        subgroup_sizes(options_.subgroups, *kernel.kernel, device_, options_.sanitize);
    for (Case one : cases_of(kernel, context_.catalogue)) {
      if (!options_.cases.empty() && !options_.cases.contains(one.number)) continue;
      for (const uint32_t size : sizes) {
        one.subgroup_size = size;
        cases_.push_back(one);
      }
    }
  }

  void run_batch(std::span<const Case> batch) {
    std::vector<CaseResult> results(batch.size());
    std::vector<std::optional<Launch>> launches(batch.size());
    parallel_for(batch.size(), request_.jobs, [&](size_t i) {
      CaseResult& result = results[i] = result_for(*batch[i].kernel);
      result.number = batch[i].number;
      result.values = batch[i].values_text();
      result.subgroup_size = batch[i].subgroup_size;
      guarded(result, [&] { launches[i] = launch_of(batch[i], context_.catalogue, device_); });
    });
    prepare(launches);
    std::mutex mutex;
    std::vector<bool> is_done(batch.size());
    size_t taken = 0;
    parallel_for(batch.size(), request_.jobs, [&](size_t i) {
      if (launches[i]) run_one(batch[i], *launches[i], results[i]);
      const std::lock_guard lock(mutex);
      is_done[i] = true;
      const auto ready = static_cast<size_t>(std::ranges::find(is_done, false) - is_done.begin());
      while (taken < ready && end_of_case(batch, taken) <= ready) {
        const size_t before = results_.size();
        for (const size_t end = end_of_case(batch, taken); taken < end; ++taken) {
          // The others have failed their `where`.
          if (launches[taken] || results[taken].verdict != Verdict::passed)
            results_.push_back(std::move(results[taken]));
        }
        announce(std::span(results_).subspan(before));
      }
      if (request_.progress)
        request_.progress(done_++, cases_.size(), batch[i].kernel->kernel->name);
    });
  }

  void announce(std::span<const CaseResult> sizes) const {
    if (!std::ranges::all_of(sizes, &Diagnostics::empty, &CaseResult::messages)) clear_progress();
    listener_.on_case(sizes);
  }

  void clear_progress() const {
    if (request_.progress) request_.progress(cases_.size(), cases_.size(), "");
  }

  // Each pipeline once, or several threads would make the same one.
  void prepare(const std::vector<std::optional<Launch>>& launches) {
    std::set<std::pair<SharedKernel, std::vector<std::byte>>> seen;
    std::vector<Dispatch> dispatches;
    for (const std::optional<Launch>& launch : launches) {
      if (!launch) continue;
      for (Dispatch& dispatch : launch->bare_dispatches()) {
        const NamedArguments arguments = dispatch.arguments();
        const std::span<const std::byte> constants = arguments.call().constants;
        if (seen.emplace(dispatch.kernel, std::vector(constants.begin(), constants.end())).second)
          dispatches.push_back(std::move(dispatch));
      }
    }
    context_.executor.prepare(dispatches);
  }

  void run_one(const Case& one, const Launch& launch, CaseResult& result) const {
    const auto started = Clock::now();
    guarded(result, [&] {
      run_case(one, launch, context_, result);
      if (has_error(result.messages) || !result.findings.empty()) result.verdict = Verdict::failed;
    });
    result.seconds = seconds_since(started);
  }

  void add_kernels_without_cases() {
    std::set<std::string> covered;
    for (const CaseResult& result : results_) covered.insert(result.kernel);
    for (const BuiltKernel* kernel : context_.catalogue.selected()) {
      if (covered.contains(kernel->kernel->name)) continue;
      results_.push_back(result_for(*kernel));
      results_.back().verdict = Verdict::skipped;
      results_.back().skipped_because =
          options_.cases.empty() ? "no case agrees with its parameters and passes 'where'"
                                 : "it has no such case";
    }
  }

  void add_missing_variants() {
    for (const MissingVariant& variant : context_.catalogue.missing()) {
      const bool is_fault = variant.lack.empty();
      results_.push_back(
          {.op = variant.owner->op.name,
           .kernel = variant.name,
           .verdict = is_fault ? Verdict::spec_fault : Verdict::skipped,
           .skipped_because =
               is_fault ? "" : fmt::format("it needs a compiler that has {}", variant.lack)});
    }
  }

  const TestOptions& options_;
  const Request& request_;
  const CaseContext& context_;
  const SuiteListener& listener_;
  const DeviceInfo& device_;
  std::vector<Case> cases_;
  std::vector<CaseResult> results_;
  size_t done_ = 0;
};

void check_op_names(const std::vector<std::string>& names, const Project& project) {
  std::vector<std::string_view> known;
  known.reserve(project.templates.size());
  for (const Template& owner : project.templates) known.push_back(owner.op.name);
  for (const std::string& name : names) {
    if (std::ranges::count(known, name) == 0)
      fail(Location{}, "no op is named '{}'{}", name, did_you_mean(name, known));
  }
}

}  // namespace

SuiteResult Suite::run(const Request& request, Workspace& workspace, Watch& watch,
                       const SuiteListener& listener) {
  SuiteResult stopped{
      .cases = {{.op = "shadergen", .kernel = "the suite", .verdict = Verdict::spec_fault}}};
  try {
    return try_to_run(request, workspace, watch, listener);
  } catch (const Error& error) {
    stopped.build_messages = error.diagnostics();
  } catch (const shadergen::Error& error) {
    stopped.build_messages = {{.text = error.what()}};
  }
  listener.on_messages(stopped.build_messages);
  return stopped;
}

SuiteResult Suite::try_to_run(const Request& request, Workspace& workspace, Watch& watch,
                              const SuiteListener& listener) {
  const auto started = Clock::now();
  const Channel::Seconds patience(options_.timeout);
  if (!executor_ && options_.sanitize) executor_ = std::make_unique<Interpreter>(request.jobs);
  if (!executor_)
    executor_ = std::make_unique<DeviceProcess>(options_.device, request.jobs, patience);
  const auto is_named = [&](const Op& op) {
    return options_.ops.empty() || std::ranges::count(options_.ops, op.name) != 0;
  };
  Catalogue catalogue(
      request, workspace, [&](const Op& op) { return op.test && is_named(op); }, options_.sanitize);
  check_op_names(options_.ops, catalogue.compilation().plan.project);
  SuiteResult result{executor_->device().name, catalogue.compilation().messages};
  for (const Template* owner : catalogue.unwanted()) {
    if (is_named(owner->op)) result.untested_ops.push_back(owner->op.name);
  }
  listener.on_messages(result.build_messages);
  PythonReference python(options_.python, patience);
  const CaseContext context{catalogue, *executor_,    python,
                            watch,     options_.seed, options_.save_folder};
  result.cases = SuiteRun(options_, request, context, listener).run();
  result.seconds = seconds_since(started);
  return result;
}

std::vector<std::string> tested_ops(const Request& request, Workspace& workspace) {
  Cache cache = open_cache(request);
  const Plan plan = make_plan(request, workspace, cache, Expand::for_names);
  std::set<const Template*> wanted;
  for (const Job& job : plan.jobs) wanted.insert(job.owner);
  // An op that the compiler cannot build is to be seen as skipped.
  const Selection selection(request, workspace);
  for (const MissingVariant& variant : left_out_of(plan)) {
    if (selection.wants(variant.name)) wanted.insert(variant.owner);
  }
  std::vector<std::string> names;
  for (const Template& owner : plan.project.templates) {
    if (wanted.contains(&owner) && owner.op.test) names.push_back(owner.op.name);
  }
  return names;
}

}  // namespace shadergen::tool
