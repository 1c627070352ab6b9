#include "execute/run.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "execute/driver_crash.hpp"
#include "execute/npy.hpp"
#include "execute/numbers.hpp"
#include "execute/poison.hpp"
#include "library/load.hpp"
#include "platform/files.hpp"

namespace shadergen::tool {
namespace {

// "3", "0x10", "-1.5e3", "inf" or "true"; several with commas between, in brackets or not.
std::vector<Number> numbers_of(const Assignment& set) {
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
std::vector<Note> zeros_advice(const Descriptor& descriptor, const Operand& operand) {
  if (!operand.is_poisoned() || descriptor.binding->access != Access::read_write) return {};
  const Array& array = operand.initial();
  const std::string source =
      array.scalar == Scalar::none
          ? "raw:FILE.npy"
          : fmt::format("zeros:{}:{}", facts(array.scalar).name,
                        array.shape.empty() ? "1" : fmt::to_string(fmt::join(array.shape, "x")));
  return {{.text = fmt::format("the kernel also reads '{0}', which starts as poison; to start it "
                               "from zeros, add --bind {0}={1}",
                               descriptor.binding->name.view(), source)}};
}

// Bounds checks drop a stray write without a word, so the kernel runs once more with room behind
// the buffers that it writes. It would notice that room if it asked for a buffer's length.
void provoke_overruns(Device& device, Binder& binder, Kernel kernel, const Interface& interface,
                      const std::function<void()>& dispatch) {
  bool exposed = false;
  for (size_t i = 0; i < kernel->bindings.size(); ++i) {
    const BindingInfo& binding = kernel->bindings[i];
    if (binding.kind != BindingKind::storage_buffer || !writes(binding.access) ||
        interface.bindings[i].length_is_read || !binder.has(binding))
      continue;
    binder.expose_guards(binding);
    exposed = true;
  }
  if (!exposed) return;
  for (const auto& [descriptor, operand] : binder.operands()) operand.upload(device);
  dispatch();
  binder.hide_guards();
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
             return fs::weakly_canonical(fs::absolute(save.value)) ==
                    fs::weakly_canonical(fs::absolute(file));
           });
  });
  return files;
}

void Runner::hear(const Message& message) {
  const std::lock_guard lock(mutex_);
  if (message.kind == Message::Kind::shader_print) {
    (heard_.report += message.text) += '\n';
  } else {
    heard_.messages.push_back(
        {message.kind == Message::Kind::error ? Severity::error : Severity::warning,
         {},
         std::string(message.text)});
  }
}

void Runner::open_device(Kernel kernel) {
  const bool prints =
      bytes_of(kernel.spirv()).find("NonSemantic.DebugPrintf") != std::string_view::npos;
  if (device_ && prints == prints_) return;
  DeviceOptions options = options_.device;
  options.shader_print = prints_ = prints;
  options.on_message = [this](const Message& message) { hear(message); };
  device_.emplace(options);
  // The layer remarks on the settings that printing makes it change.
  const std::lock_guard lock(mutex_);
  if (prints)
    std::erase_if(heard_.messages,
                  [](const Diagnostic& said) { return said.severity != Severity::error; });
}

std::string Runner::time(const NamedArguments& arguments, const Grid& grid, double first_run) {
  if (options_.repeat == 1)
    return fmt::format("{} for the first run on {}", duration_text(first_run),
                       device_->info().name);
  // Many to a submission, so that the device has no time to slow its clock between them.
  constexpr size_t kBatch = 256;
  std::vector<double> times;
  while (times.size() < options_.repeat) {
    Commands commands = device_->record();
    std::vector<Timestamp> marks{commands.timestamp()};
    while (marks.size() <= std::min(kBatch, options_.repeat - times.size())) {
      marks.push_back(commands.barrier().dispatch(arguments, grid).timestamp());
    }
    const Submission submission = commands.submit();
    for (size_t i = 1; i < marks.size(); ++i)
      times.push_back(submission.seconds(marks[i - 1], marks[i]));
  }
  std::ranges::sort(times);
  return fmt::format("median {}, least {}, most {} over {} runs on {}",
                     duration_text(times[times.size() / 2]), duration_text(times.front()),
                     duration_text(times.back()), times.size(), device_->info().name);
}

RunResult Runner::take_heard() {
  const std::lock_guard lock(mutex_);
  return std::exchange(heard_, {});
}

// Gives the expected arrays.
std::vector<Array> Runner::bind_all(Binder& binder, NamedArguments& arguments,
                                    Diagnostics& messages) const {
  for (const auto& [name, source] : options_.binds) {
    const BindingInfo& binding = arguments.binding(name);
    if (!binder.add(binding, source)) continue;
    messages.push_back(
        {Severity::note,
         {},
         fmt::format("binding '{}': {} is in Fortran order or big-endian, and was converted",
                     binding.name.view(), source)});
  }
  std::vector<Array> expected;
  for (const auto& [name, path] : options_.expects) {
    const Descriptor descriptor = binder.descriptor(name);
    expected.push_back(read_array(*descriptor.binding, path));
    binder.add_room_for(descriptor, expected.back());
  }
  for (const BindingInfo& binding : arguments.kernel()->bindings) {
    if (binding.kind != BindingKind::sampler || binder.has(binding)) continue;
    for (uint32_t i = 0; i < binding.count; ++i) binder.add(binding, "sampler:nearest");
  }
  for (const Assignment& set : options_.sets) arguments.set(set.name, numbers_of(set));
  if (const auto unset = arguments.unset_fields(); !unset.empty() && !options_.zero_unset) {
    fail(Location{}, "not set: {}; give each with --set, or add --zero-unset",
         fmt::to_string(fmt::join(unset, ", ")));
  }
  return expected;
}

// Saves and compares. Gives a line for each match, and an error in `messages` for each fault.
std::string Runner::check_outputs(const Binder& binder, const std::vector<Array>& expected,
                                  const std::function<void()>& dispatch_again,
                                  Diagnostics& messages) {
  std::vector<const Operand*> operands;
  std::vector<const Operand*> wanted;
  const auto place_of = [&](const Operand& operand) {
    const size_t place = std::ranges::find(wanted, &operand) - wanted.begin();
    if (place == wanted.size()) wanted.push_back(&operand);
    return place;
  };
  for (const auto& [descriptor, operand] : binder.operands()) {
    operands.push_back(&operand);
    if (operand.is_poisoned()) place_of(operand);
  }
  for (const auto* list : {&options_.saves, &options_.expects}) {
    for (const Assignment& named : *list) place_of(binder.operand(binder.descriptor(named.name)));
  }
  const std::vector<Output> outputs = download_outputs(*device_, wanted, operands, dispatch_again);

  const auto add_fault = [&](const Descriptor& descriptor, Location where,
                             const std::string& text) {
    messages.push_back({.where = std::move(where),
                        .text = fmt::format("'{}' {}", descriptor.name(), text),
                        .notes = zeros_advice(descriptor, binder.operand(descriptor))});
  };
  for (const auto& [descriptor, operand] : binder.operands()) {
    if (!operand.is_poisoned()) continue;
    const std::string& unwritten = outputs[place_of(operand)].unwritten;
    if (!unwritten.empty()) add_fault(descriptor, {}, unwritten);
  }
  for (const auto& [name, path] : options_.saves) {
    write_file(path, to_npy(outputs[place_of(binder.operand(binder.descriptor(name)))].values));
  }
  std::string matches;
  for (size_t i = 0; i < expected.size(); ++i) {
    const Descriptor descriptor = binder.descriptor(options_.expects[i].name);
    const Output& output = outputs[place_of(binder.operand(descriptor))];
    if (!output.unwritten.empty()) continue;
    const Comparison verdict = compare(output.values, expected[i], options_.tolerance);
    if (verdict.matches) {
      matches += fmt::format("'{}' {}\n", descriptor.name(), verdict.text);
    } else {
      add_fault(descriptor, {options_.expects[i].value}, verdict.text);
    }
  }
  return matches;
}

void Runner::run_on_device(Kernel kernel, const Interface& interface, RunResult& result) {
  const DriverCrashReport crash_report(kernel.name());
  Device& device = *device_;
  NamedArguments arguments(kernel);
  Binder binder(device, arguments);
  const std::vector<Array> expected = bind_all(binder, arguments, result.messages);

  const auto [x, y, z] = options_.size;
  const Grid grid = options_.in_groups ? Grid(Groups{x, y, z}) : Grid(Threads{x, y, z});
  const auto dispatch = [&] {
    Commands commands = device.record();
    const Timestamp start = commands.timestamp();
    const Timestamp end = commands.dispatch(arguments, grid).timestamp();
    const double seconds = commands.submit().seconds(start, end);
    // Some versions of the layer read what was printed only when the queue is waited for.
    if (prints_) device.wait_idle();
    return seconds;
  };
  const double first_run = dispatch();
  // Taken before any other run, which would print it all again.
  const RunResult heard = take_heard();
  append(result.messages, heard.messages);

  // Results are those of the first run, as a kernel that works in place changes them each time.
  const std::string matches = check_outputs(binder, expected, dispatch, result.messages);
  const bool checked = options_.device.robust_access;
  if (checked) provoke_overruns(device, binder, kernel, interface, dispatch);
  for (const auto& [descriptor, operand] : binder.operands()) {
    const std::string overrun = operand.overrun(device);
    if (overrun.empty()) continue;
    result.messages.push_back(
        {checked ? Severity::warning : Severity::error,
         {},
         fmt::format("'{}' was written {}{}", descriptor.name(), overrun,
                     checked
                         ? "; bounds checks contain that here, but are off by default in a program"
                         : "")});
  }
  result.report +=
      fmt::format("{}{}: {}{}\n{}", heard.report, kernel.name(), time(arguments, grid, first_run),
                  checked ? ", with bounds checks" : "", matches);
}

RunResult Runner::run(const Request& request, Workspace& workspace) {
  RunResult result;
  try {
    const Compilation compilation = plan_and_compile(request, workspace);
    const CompiledLibrary library = load_library(compilation);
    result.messages = compilation.messages;
    const List<KernelInfo>& kernels = library.info().kernels;
    if (kernels.size() != 1) {
      detail::throw_miss("name one kernel with --kernel", kernels,
                         [](const KernelInfo& kernel) { return kernel.name.view(); });
    }
    open_device(kernels[0]);
    run_on_device(kernels[0], compilation.kernels[0].kernel->module->interface, result);
  } catch (const Error& error) {
    append(result.messages, error.diagnostics());
  } catch (const DeviceLost& error) {
    device_.reset();
    result.messages.push_back({.text = error.what()});
  } catch (const shadergen::Error& error) {
    result.messages.push_back({.text = error.what()});
  }
  // What the layer said may be why the run failed.
  append(result.messages, take_heard().messages);
  return result;
}

}  // namespace shadergen::tool
