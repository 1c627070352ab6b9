#include "execute/test/suite.hpp"

#include <algorithm>
#include <chrono>

#include "base/text.hpp"
#include "execute/dispatch/interpreter.hpp"
#include "execute/launch/names.hpp"
#include "platform/parallel.hpp"

namespace shadergen::tool {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// Otherwise its cases would seem to differ, and would all be the same.
void check_case_names(const TestSpec& section, const std::vector<const BuiltKernel*>& kernels,
                      Catalogue& catalogue) {
  if (section.python) return;
  const Op& op = kernels[0]->job->owner->op;
  std::set<std::string, std::less<>> known = op.parameters;
  for (const auto& [name, values] : section.tried) known.insert(name);
  for (const BuiltKernel* kernel : kernels) {
    const NamedArguments arguments(catalogue.load(*kernel, 0)->info());
    for (const std::string_view field : arguments.fields()) known.emplace(field);
  }
  const auto is_used = [&](const std::string& name) {
    const auto reads_it = [&](const spec::YamlEntry& entry) {
      return entry.key->text != "cases" && is_read_in(*entry.value, name);
    };
    return std::ranges::any_of(section.node->entries, reads_it) ||
           (op.tune && is_read_in(*op.tune, name));
  };
  for (const lang::Bindings& values : section.cases) {
    for (const auto& [name, value] : values) {
      if (known.contains(name) || (is_used(name) && known.insert(name).second)) continue;
      fail(section.node->find("cases")->where(),
           "'{}' under 'cases' sets nothing in the kernel, and no expression reads it{}", name,
           did_you_mean(name, {known.begin(), known.end()}));
    }
  }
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
  SuiteRun(const TestOptions& options, const Request& request, const CaseContext& context)
      : options_(options),
        request_(request),
        context_(context),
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
    for (size_t first = 0; first < cases_.size(); first += kBatch)
      run_batch(std::span(cases_).subspan(first, std::min(kBatch, cases_.size() - first)));
    if (request_.progress) request_.progress(cases_.size(), cases_.size(), "");
    add_kernels_without_cases();
    add_missing_variants();
    return std::move(results_);
  }

 private:
  static CaseResult result_for(const BuiltKernel& kernel) {
    return {.op = kernel.job->owner->op.name, .kernel = kernel.kernel->name};
  }

  void add_op(const std::vector<const BuiltKernel*>& kernels) {
    try {
      for (const TestSpec& section : context_.catalogue.sections(*kernels[0]->job->owner)) {
        check_expectations(section);
        check_case_names(section, kernels, context_.catalogue);
      }
    } catch (const Error& error) {
      for (const BuiltKernel* kernel : kernels) {
        results_.push_back(result_for(*kernel));
        results_.back().verdict = Verdict::spec_fault;
        results_.back().messages = error.diagnostics();
      }
      return;
    }
    for (const BuiltKernel* kernel : kernels) add_kernel(*kernel);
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
    parallel_for(batch.size(), request_.jobs, [&](size_t i) {
      if (launches[i]) run_one(batch[i], *launches[i], results[i]);
      count(results[i]);
    });
    for (size_t i = 0; i < batch.size(); ++i) {
      // The others have failed their `where`.
      if (launches[i] || results[i].verdict != Verdict::passed)
        results_.push_back(std::move(results[i]));
    }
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

  void count(const CaseResult& result) {
    if (!request_.progress) return;
    const std::lock_guard lock(counting_);
    if (result.verdict == Verdict::failed || result.verdict == Verdict::spec_fault) ++failed_;
    request_.progress(
        done_++, cases_.size(),
        failed_ == 0 ? result.kernel : fmt::format("{} failed; {}", failed_, result.kernel));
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
  const DeviceInfo& device_;
  std::vector<Case> cases_;
  std::vector<CaseResult> results_;
  std::mutex counting_;
  size_t done_ = 0;
  size_t failed_ = 0;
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

SuiteResult Suite::run(const Request& request, Workspace& workspace, Watch& watch) {
  const CaseResult whole{.op = "shadergen", .kernel = "the suite", .verdict = Verdict::spec_fault};
  try {
    return try_to_run(request, workspace, watch);
  } catch (const Error& error) {
    return {.build_messages = error.diagnostics(), .cases = {whole}};
  } catch (const shadergen::Error& error) {
    return {.build_messages = {{.text = error.what()}}, .cases = {whole}};
  }
}

SuiteResult Suite::try_to_run(const Request& request, Workspace& workspace, Watch& watch) {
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
  PythonReference python(options_.python, patience);
  const CaseContext context{catalogue, *executor_,    python,
                            watch,     options_.seed, options_.save_folder};
  result.cases = SuiteRun(options_, request, context).run();
  result.seconds = seconds_since(started);
  return result;
}

std::vector<std::string> tested_ops(const Request& request, Workspace& workspace) {
  Cache cache = open_cache(request);
  const Plan plan = make_plan(request, workspace, cache, Expand::for_names);
  std::vector<std::string> names;
  for (const Template* last = nullptr; const Job& job : plan.jobs) {
    if (std::exchange(last, job.owner) != job.owner && job.owner->op.test)
      names.push_back(job.owner->op.name);
  }
  return names;
}

}  // namespace shadergen::tool
