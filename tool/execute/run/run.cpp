#include "execute/run/run.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "compile/compilation.hpp"
#include "emit/cpp/tables.hpp"
#include "execute/arrays/npy.hpp"
#include "execute/arrays/numbers.hpp"
#include "execute/dispatch/execution.hpp"
#include "execute/dispatch/timing.hpp"
#include "execute/run/sources.hpp"
#include "platform/driver_crash.hpp"
#include "platform/files.hpp"

namespace shadergen::tool {
namespace {

// "3", "0x10", "-1.5e3", "inf" or "true"; several with commas between, in brackets or not.
std::vector<Number> parse_numbers(const Assignment& set) {
  std::vector<Number> numbers;
  for (const std::string_view piece : split(set.value, ",")) {
    const std::string text = to_lower(trim_left(trim(piece, " []()"), "+"));
    std::optional<Number> number;
    if (text == "true" || text == "false") number = text == "true" ? 1 : 0;
    if (text.starts_with("0x")) number = number_as<uint64_t>(text.substr(2), 16);
    if (!number) number = number_as<int64_t>(text);
    if (!number) number = number_as<uint64_t>(text);
    if (!number) number = number_as<double>(text);
    if (!number) fail(Location{}, "--set {}: '{}' is not a number", set.name, piece);
    numbers.push_back(*number);
  }
  return numbers;
}

void append(Diagnostics& messages, const Diagnostics& more) {
  messages.insert(messages.end(), more.begin(), more.end());
}

std::string duration_text(double seconds) {
  return seconds < 1e-3 ? fmt::format("{:.2f} us", seconds * 1e6)
                        : fmt::format("{:.3f} ms", seconds * 1e3);
}

// What to add where a poisoned output is wrong, as its kernel may mean to add to it.
std::vector<Note> zeros_advice(const Descriptor& descriptor, const DeviceArray& bound) {
  if (!bound.is_poisoned() || descriptor.binding->access != Access::read_write) return {};
  const Array& array = bound.initial();
  const std::string source =
      array.scalar == Scalar::none
          ? "raw:FILE.npy"
          : fmt::format("zeros:{}:{}", facts(array.scalar).name,
                        array.shape.empty() ? "1" : fmt::to_string(fmt::join(array.shape, "x")));
  return {{.text = fmt::format("the kernel also reads '{0}', which starts as poison; to start it "
                               "from zeros, add --bind {0}={1}",
                               descriptor.binding->name.view(), source)}};
}

const DeviceArray& array_at(const Dispatch& dispatch, const Descriptor& descriptor) {
  const auto found = dispatch.bound_arrays().find(descriptor);
  if (found == dispatch.bound_arrays().end()) {
    fail(Location{}, "binding '{}' {}", descriptor.name(),
         descriptor.binding->kind == BindingKind::sampler
             ? "is a sampler, and holds no data"
             : "is not bound; give an output its type and shape, as in poison:f32:2x3");
  }
  return *found->second;
}

bool is_same_file(const fs::path& first, const fs::path& second) {
  return fs::weakly_canonical(fs::absolute(first)) == fs::weakly_canonical(fs::absolute(second));
}

void check_saves(const RunOptions& options) {
  for (const Assignment& save : options.saves) {
    for (const Assignment& expect : options.expects) {
      if (!is_same_file(save.value, expect.value)) continue;
      fail(Location{save.value}, "--save would replace the values that --expect compares with");
    }
  }
}

// Applies --bind, --expect and --set. Returns the array of each --expect.
std::vector<Array> bind_arguments(Device& device, Dispatch& dispatch, const RunOptions& options,
                                  Diagnostics& messages) {
  NamedArguments& arguments = dispatch.arguments;
  for (const auto& [name, source] : options.binds) {
    const BindingInfo& binding = arguments.binding(name);
    if (!bind_source(device, dispatch, binding, source)) continue;
    messages.push_back(
        {Severity::note,
         {},
         fmt::format("binding '{}': {} is in Fortran order or big-endian, and was converted",
                     binding.name.view(), source)});
  }
  std::vector<Array> expected;
  for (const auto& [name, path] : options.expects) {
    const Descriptor descriptor = dispatch.descriptor(name);
    expected.push_back(read_array(*descriptor.binding, path));
    bind_output_for(device, dispatch, descriptor, expected.back());
  }
  for (const BindingInfo& binding : arguments.kernel()->bindings) {
    if (binding.kind != BindingKind::sampler || dispatch.bound_count(binding) != 0) continue;
    for (uint32_t i = 0; i < binding.count; ++i)
      bind_source(device, dispatch, binding, "sampler:nearest");
  }
  for (const Assignment& set : options.sets) arguments.set(set.name, parse_numbers(set));
  if (const auto unset = arguments.unset_fields(); !unset.empty() && !options.zero_unset) {
    fail(Location{}, "not set: {}; give each with --set, or add --zero-unset",
         fmt::to_string(fmt::join(unset, ", ")));
  }
  return expected;
}

// The arrays that started as poison, or are to be saved or compared.
std::set<const DeviceArray*> output_arrays(const Dispatch& dispatch, const RunOptions& options) {
  std::set<const DeviceArray*> arrays;
  for (const auto& [descriptor, array] : dispatch.bound_arrays()) {
    if (array->is_poisoned()) arrays.insert(array.get());
  }
  for (const auto* list : {&options.saves, &options.expects}) {
    for (const Assignment& named : *list)
      arrays.insert(&array_at(dispatch, dispatch.descriptor(named.name)));
  }
  return arrays;
}

// Saves and compares. Returns a line for each match, and adds an error for each fault.
std::string check_outputs(const Dispatch& dispatch, const DownloadedArrays& outputs,
                          const std::vector<Array>& expected, const RunOptions& options,
                          Diagnostics& messages) {
  const auto output_at = [&](const Descriptor& descriptor) -> const DownloadedArray& {
    return outputs.at(&array_at(dispatch, descriptor));
  };
  const auto add_fault = [&](const Descriptor& descriptor, Location where,
                             const std::string& text) {
    messages.push_back({.where = std::move(where),
                        .text = fmt::format("'{}' {}", descriptor.name(), text),
                        .notes = zeros_advice(descriptor, array_at(dispatch, descriptor))});
  };
  for (const auto& [descriptor, array] : dispatch.bound_arrays()) {
    if (!array->is_poisoned()) continue;
    const std::string& unwritten = output_at(descriptor).unwritten;
    if (!unwritten.empty()) add_fault(descriptor, {}, unwritten);
  }
  for (const auto& [name, path] : options.saves) {
    write_file(path, to_npy(output_at(dispatch.descriptor(name)).values));
  }
  std::string matches;
  for (size_t i = 0; i < expected.size(); ++i) {
    const Descriptor descriptor = dispatch.descriptor(options.expects[i].name);
    const DownloadedArray& output = output_at(descriptor);
    if (!output.unwritten.empty()) continue;
    const Comparison verdict = compare(output.values, expected[i], options.tolerance);
    if (verdict.matches) {
      matches += fmt::format("'{}' {}\n", descriptor.name(), verdict.text);
    } else {
      add_fault(descriptor, {options.expects[i].value}, verdict.text);
    }
  }
  return matches;
}

void report_overruns(Device& device, const Dispatch& dispatch, bool bounds_checked,
                     Diagnostics& messages) {
  const std::string_view remark =
      bounds_checked ? "; bounds checks contain that here, but are off by default in a program"
                     : "";
  for (const auto& [descriptor, array] : dispatch.bound_arrays()) {
    const std::string overrun = array->overrun(device);
    if (overrun.empty()) continue;
    messages.push_back({bounds_checked ? Severity::warning : Severity::error,
                        {},
                        fmt::format("'{}' was written {}{}", descriptor.name(), overrun, remark)});
  }
}

std::string timing_text(Device& device, const Dispatch& dispatch, uint32_t repeat,
                        double first_run) {
  if (repeat == 1) {
    return fmt::format("{} for the first run on {}", duration_text(first_run), device.info().name);
  }
  const std::vector<double> times = time_each_dispatch(device, dispatch, repeat);
  return fmt::format("median {}, least {}, most {} over {} runs on {}",
                     duration_text(times[times.size() / 2]), duration_text(times.front()),
                     duration_text(times.back()), times.size(), device.info().name);
}

void run_kernel(LoggedDevice& logged, Kernel kernel, const Interface& interface,
                const RunOptions& options, RunResult& result) {
  Device& device = logged.open_for(kernel);
  const DriverCrashReport crash_report(kernel.name());
  Dispatch dispatch{NamedArguments(kernel)};
  const std::vector<Array> expected = bind_arguments(device, dispatch, options, result.messages);
  const auto [x, y, z] = options.size;
  dispatch.grid = options.in_groups ? Grid(Groups{x, y, z}) : Grid(Threads{x, y, z});

  Execution execution(device, {&dispatch});
  const double first_run = execution.run();
  // Taken before any other run, which would print it all again.
  const DeviceLog log = logged.take_log();
  append(result.messages, log.messages);

  // Results are those of the first run, as a kernel that works in place changes them each time.
  const DownloadedArrays outputs = execution.download(output_arrays(dispatch, options));
  const std::string matches = check_outputs(dispatch, outputs, expected, options, result.messages);
  const bool bounds_checked = options.device.robust_access;
  if (expose_guards(device, dispatch, interface)) {
    Execution guarded(device, {&dispatch});
    guarded.reset_arrays();
    guarded.run();
    dispatch.hide_guards();
  }
  report_overruns(device, dispatch, bounds_checked, result.messages);
  result.report += fmt::format("{}{}: {}{}\n{}", log.printed, kernel.name(),
                               timing_text(device, dispatch, options.repeat, first_run),
                               bounds_checked ? ", with bounds checks" : "", matches);
}

}  // namespace

std::array<uint64_t, 3> parse_grid(std::string_view text) {
  std::array<uint64_t, 3> size{1, 1, 1};
  for (size_t axis = 0; const std::string_view piece : split(text, ",")) {
    const auto number = number_as<uint64_t>(trim(piece));
    if (!number || axis == size.size())
      fail(Location{}, "'{}' should look like 1000 or 64,64,3", text);
    size[axis++] = *number;
  }
  return size;
}

std::vector<std::string> Runner::data_files() const {
  std::vector<std::string> files;
  files.reserve(options_.binds.size() + options_.expects.size());
  for (const Assignment& bind : options_.binds) files.push_back(file_behind(bind.value));
  for (const Assignment& expect : options_.expects) files.push_back(expect.value);
  std::erase_if(files, [&](const std::string& file) {
    return file.empty() || std::ranges::any_of(options_.saves, [&](const Assignment& save) {
             return is_same_file(save.value, file);
           });
  });
  return files;
}

RunResult Runner::run(const Request& request, Workspace& workspace) {
  RunResult result;
  try {
    check_saves(options_);
    const Compilation compilation = plan_and_compile(request, workspace);
    if (has_error(compilation.messages)) throw Error(compilation.messages);
    const std::string tables = kernel_tables(compilation.library);
    result.messages = compilation.messages;
    const List<KernelInfo>& kernels = library_in(tables).kernels;
    if (kernels.size() != 1) {
      detail::throw_miss("name one kernel with --kernel", kernels,
                         [](const KernelInfo& kernel) { return kernel.name.view(); });
    }
    run_kernel(device_, kernels[0], compilation.kernels[0].kernel->module->interface, options_,
               result);
  } catch (const Error& error) {
    append(result.messages, error.diagnostics());
  } catch (const DeviceLost& error) {
    device_.close();
    result.messages.push_back({.text = error.what()});
  } catch (const shadergen::Error& error) {
    result.messages.push_back({.text = error.what()});
  }
  // What the layer said may be why the run failed.
  append(result.messages, device_.take_log().messages);
  return result;
}

}  // namespace shadergen::tool
