#include "execute/run/run.hpp"

#include <algorithm>

#include "execute/arrays/npy.hpp"
#include "execute/dispatch/findings.hpp"
#include "execute/dispatch/interpreter.hpp"
#include "execute/dispatch/statistics.hpp"
#include "execute/dispatch/timing.hpp"
#include "execute/run/run_launch.hpp"
#include "execute/run/sources.hpp"
#include "platform/driver_crash.hpp"

namespace shadergen::tool {
namespace {

void append(Diagnostics& messages, const Diagnostics& more) {
  messages.insert(messages.end(), more.begin(), more.end());
}

std::string duration_text(double seconds) {
  return seconds < 1e-3 ? fmt::format("{:.2f} us", seconds * 1e6)
                        : fmt::format("{:.3f} ms", seconds * 1e3);
}

std::string rates_text(const Work& work, double seconds) {
  return fmt::format(
      "{} GB/s{}", rate_text(work.gigabytes_per_second(seconds)),
      work.flops == 0 ? ""
                      : fmt::format(", {} GFLOP/s", rate_text(work.gigaflops_per_second(seconds))));
}

bool is_same_file(const fs::path& first, const fs::path& second) {
  return real_path(first) == real_path(second);
}

void check_saves(const RunOptions& options) {
  for (const Assignment& save : options.saves) {
    for (const Assignment& expect : options.expects) {
      if (!is_same_file(save.value, expect.value)) continue;
      fail(Location{save.value}, "--save would replace the values that --expect compares with");
    }
  }
}

// Those that a run reads and does not write.
std::vector<std::string> data_files(const RunOptions& options) {
  std::vector<std::string> files;
  files.reserve(options.binds.size() + options.expects.size());
  for (const Assignment& bind : options.binds) files.push_back(file_behind(bind.value));
  for (const Assignment& expect : options.expects) files.push_back(expect.value);
  std::erase_if(files, [&](const std::string& file) {
    return file.empty() || std::ranges::any_of(options.saves, [&](const Assignment& save) {
             return is_same_file(save.value, file);
           });
  });
  return files;
}

const BuiltKernel& only_kernel(const std::vector<const BuiltKernel*>& kernels) {
  if (kernels.size() != 1) {
    detail::throw_miss("name one kernel with --kernel", kernels,
                       [](const BuiltKernel* built) { return built->kernel->name; });
  }
  return *kernels[0];
}

// Those that started as poison, or are to be saved or compared.
std::vector<SharedArray> wanted_arrays(const RunLaunch& launch) {
  std::vector<SharedArray> arrays;
  for (const auto& [name, tensor] : launch.tensors) {
    if ((tensor.bound->poisoned && !tensor.bound->is_scratch) ||
        std::ranges::count(launch.saved, name) + std::ranges::count(launch.compared, name) != 0) {
      arrays.push_back(tensor.bound);
    }
  }
  return arrays;
}

// Runs one kernel, at each subgroup size in turn.
class KernelRun {
 public:
  KernelRun(const RunOptions& options, DeviceExecutor& device, const LibraryKernel& kernel,
            const Library& library, RunResult& result)
      : options_(options), device_(device), kernel_(kernel), library_(library), result_(result) {}

  void run(const std::function<RunLaunch(const DeviceInfo&, uint32_t)>& launch_at) {
    if (!options_.sanitize) device_.open_for(load_kernel(kernel_)->info());
    const DeviceInfo device = executor().device();
    if (options_.statistics) require_statistics(device);
    const std::vector<uint32_t> sizes =
        subgroup_sizes(options_.subgroups, kernel_, device, options_.sanitize);
    std::optional<Unsupported> refusal;
    for (const uint32_t size : sizes) {
      size_ = size;
      try {
        run_once(launch_at(device, size));
      } catch (const Unsupported& error) {
        // Sizes that nobody named may be left out, while any remains.
        if (!options_.subgroups.sizes.empty()) throw;
        refusal = error;
      }
    }
    if (first_results_size_ == UINT32_MAX) throw Unsupported(*refusal);
    append(result_.messages, findings_.diagnostics());
    for (Diagnostic& fault : faults_) {
      if (right_at_ != 0) fault.notes.push_back(assumes_size_note({right_at_}));
      result_.messages.push_back(std::move(fault));
    }
  }

 private:
  Executor& executor() {
    return options_.sanitize ? static_cast<Executor&>(interpreter_) : device_;
  }
  std::string size_text() const {
    return size_ == 0 ? "" : fmt::format(", with subgroups of {}", size_);
  }

  void run_once(RunLaunch launch) {
    launch.workload.wanted = wanted_arrays(launch);
    std::optional<DriverCrashReport> crash_report;
    if (!options_.sanitize) crash_report.emplace(kernel_.name);
    const RunOutput output = run_and_probe(executor(), launch.workload);
    const bool is_first = first_results_size_ == UINT32_MAX;
    if (is_first) {
      first_results_size_ = size_;
      append(result_.messages, launch.notes);
      for (size_t i = 0; i < launch.saved.size(); ++i) {
        write_file(options_.saves[i].value,
                   to_npy(launch.tensors.at(launch.saved[i]).result(output).values));
      }
    }
    append(result_.messages, output.messages);
    for (const sanitize::Finding& finding : output.findings) {
      findings_.add(finding.key, finding_diagnostic(finding, kernel_, library_), kernel_.name,
                    {{.text = fmt::format("in {}{}", kernel_.name, size_text())}});
    }
    const std::string matches = check_outputs(launch, output);
    if (!options_.sanitize) report_overruns(launch);
    result_.report += fmt::format("{}{}: {}{}\n{}", output.printed, kernel_.name,
                                  summary(launch, output), size_text(), matches);
    if (options_.statistics)
      result_.report += statistics_text(device_.open(), launch.workload.dispatches.back());
  }

  // Returns a line for each match.
  std::string check_outputs(RunLaunch& launch, const RunOutput& output) {
    Diagnostics faults;
    std::string matches;
    for (const auto& entry : launch.tensors) {
      const std::string& name = entry.first;
      if (std::ranges::count(launch.workload.wanted, entry.second.bound) == 0) continue;
      const TensorResult result = entry.second.result(output);
      const auto add_fault = [&](Location where, const std::string& text) {
        faults.push_back({.where = std::move(where),
                          .text = fmt::format("'{}' {}{}", name, text, size_text()),
                          .notes = launch.advice[name]});
      };
      if (!result.unwritten.empty()) {
        add_fault({}, result.unwritten);
        continue;
      }
      for (size_t i = 0; i < launch.expected.size(); ++i) {
        if (launch.compared[i] != name) continue;
        const Comparison verdict = compare(result.values, launch.expected[i], options_.tolerance);
        if (verdict.matches) matches += fmt::format("'{}' {}\n", name, verdict.text);
        if (!verdict.matches) add_fault({options_.expects[i].value}, verdict.text);
      }
      if (std::ranges::count(launch.compared, name) == 0) compare_with_first(name, result.values);
    }
    if (faults.empty() && output.findings.empty() && right_at_ == 0) right_at_ = size_;
    if (faults.empty() || !faults_.empty()) return matches;
    faults_ = std::move(faults);
    if (std::optional<Note> note = executor().trace_non_finite(launch.workload)) {
      note->where = with_folder(note->where, kernel_, library_);
      faults_[0].notes.push_back(*std::move(note));
    }
    return matches;
  }

  void compare_with_first(const std::string& name, const Array& values) {
    const auto [first, is_new] = first_results_.try_emplace(name, values);
    if (is_new || has_warned_) return;
    const Comparison verdict = compare(values, first->second, {.widening = kKernelWidening});
    if (verdict.matches) return;
    has_warned_ = true;
    result_.messages.push_back(
        {Severity::warning,
         {},
         fmt::format("'{}' depends on the subgroup size: from {} to {}, it {}", name,
                     first_results_size_, size_, verdict.text)});
  }

  // It takes a run of its own, in which the guards are inside the buffers.
  void report_overruns(const RunLaunch& launch) {
    const bool bounds_checked = options_.device.robust_access;
    const std::string_view remark =
        bounds_checked ? "; bounds checks contain that here, but are off by default in a program"
                       : "";
    RunOutput guarded =
        device_.run({.dispatches = launch.workload.dispatches, .guards = Guards::on_written});
    for (const auto& [name, tensor] : launch.tensors) {
      const std::string& overrun = guarded.arrays[tensor.bound].overrun;
      if (overrun.empty()) continue;
      result_.messages.push_back({bounds_checked ? Severity::warning : Severity::error,
                                  {},
                                  fmt::format("'{}' was written {}{}", name, overrun, remark)});
    }
  }

  std::string summary(const RunLaunch& launch, const RunOutput& first) {
    if (options_.sanitize) {
      const size_t count = first.findings.size();
      return fmt::format("{} finding{} in {} on the sanitizer",
                         count == 0 ? "no" : fmt::to_string(count), count == 1 ? "" : "s",
                         duration_text(first.seconds));
    }
    const std::string place =
        device_.device().name + (options_.device.robust_access ? ", with bounds checks" : "");
    if (options_.repeat == 1)
      return fmt::format("{} for the first run on {}", duration_text(first.seconds), place);
    DeviceWorkload timed(device_.open(), launch.workload);
    timed.run();
    const std::vector<double> times = time_each_dispatch(timed, options_.repeat);
    const double median = (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
    return fmt::format("median {} ({}), least {}, most {} over {} runs on {}",
                       duration_text(median), rates_text(launch.work, median),
                       duration_text(times.front()), duration_text(times.back()), times.size(),
                       place);
  }

  const RunOptions& options_;
  DeviceExecutor& device_;
  Interpreter interpreter_;
  const LibraryKernel& kernel_;
  const Library& library_;
  RunResult& result_;
  FindingLog findings_;
  uint32_t size_ = 0;      // of the subgroups, in the run that is under way
  Diagnostics faults_;     // in the results of the first run that had any
  uint32_t right_at_ = 0;  // the size in the first run that had none
  std::map<std::string, Array> first_results_;
  uint32_t first_results_size_ = UINT32_MAX;
  bool has_warned_ = false;
};

}  // namespace

void Runner::run_from_flags(const Request& request, Workspace& workspace, RunResult& result) {
  Cache cache = open_cache(request);
  const Compilation compilation =
      compile_to_run(make_plan(request, workspace, cache), request, cache, options_.sanitize);
  if (has_error(compilation.messages)) throw Error(compilation.messages);
  result.messages = compilation.messages;
  std::vector<const BuiltKernel*> kernels;
  kernels.reserve(compilation.kernels.size());
  for (const BuiltKernel& built : compilation.kernels) kernels.push_back(&built);
  const LibraryKernel& kernel = *only_kernel(kernels).kernel;
  KernelRun(options_, device_, kernel, compilation.library, result)
      .run([&](const DeviceInfo& device, uint32_t subgroup_size) {
        return launch_from_flags(load_kernel(kernel, subgroup_size), options_, device);
      });
}

void Runner::run_from_spec(const Request& request, Workspace& workspace, Watch& watch,
                           RunResult& result) {
  Catalogue catalogue(
      request, workspace, [](const Op& op) { return op.test || op.tune; }, options_.sanitize);
  const Compilation& compilation = catalogue.compilation();
  if (has_error(compilation.messages)) throw Error(compilation.messages);
  result.messages = compilation.messages;
  result.lacks_grid = catalogue.selected().empty() && !catalogue.unwanted().empty();
  if (result.lacks_grid) {
    fail(Location{}, "--threads or --groups is required, as '{}' has no 'test' or 'tune' in a spec",
         catalogue.unwanted()[0]->op.name);
  }
  KernelRun(options_, device_, *only_kernel(catalogue.selected()).kernel, compilation.library,
            result)
      .run([&](const DeviceInfo& device, uint32_t subgroup_size) {
        return launch_from_spec(catalogue, options_, device, subgroup_size, watch);
      });
}

RunResult Runner::run(const Request& request, Workspace& workspace, Watch& watch) {
  for (const std::string& file : data_files(options_)) watch.add_data_file(file);
  RunResult result;
  try {
    check_saves(options_);
    options_.size ? run_from_flags(request, workspace, result)
                  : run_from_spec(request, workspace, watch, result);
  } catch (const Error& error) {
    append(result.messages, error.diagnostics());
  } catch (const DeviceLost& error) {
    device_.close();
    result.messages.push_back({.text = error.what()});
  } catch (const shadergen::Error& error) {
    result.messages.push_back({.text = error.what()});
  }
  // What the layer said may be why the run failed.
  append(result.messages, device_.take_messages());
  return result;
}

}  // namespace shadergen::tool
