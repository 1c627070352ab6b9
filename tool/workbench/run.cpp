#include "workbench/run.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "compiler/load.hpp"
#include "workbench/bindings.hpp"
#include "workbench/npy.hpp"
#include "workbench/numbers.hpp"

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

void Runner::run_on_device(Kernel kernel, RunResult& result) {
  Device& device = *device_;
  NamedArguments arguments(kernel);
  Binder binder(device, arguments);
  for (const auto& [name, source] : options_.binds) {
    const BindingInfo& binding = arguments.binding(name);
    if (!binder.add(binding, source)) continue;
    result.messages.push_back(
        {Severity::note,
         {},
         fmt::format("binding '{}': {} is in Fortran order or big-endian, and was converted",
                     binding.name.view(), source)});
  }
  std::vector<Array> expected;
  for (const auto& [name, path] : options_.expects) {
    const BindingInfo& binding = arguments.binding(name);
    expected.push_back(read_array(binding, path));
    if (!binder.has(binding)) binder.add_room_for(binding, expected.back());
  }
  for (const BindingInfo& binding : kernel->bindings) {
    if (binding.kind == BindingKind::sampler && !binder.has(binding)) {
      binder.add(binding, "sampler:nearest");
    }
  }
  for (const Assignment& set : options_.sets) arguments.set(set.name, numbers_of(set));

  if (const auto unset = arguments.unset_fields(); !unset.empty()) {
    result.messages.push_back(
        {Severity::warning, {}, fmt::format("not set, and so zero: {}", fmt::join(unset, ", "))});
  }

  const auto [x, y, z] = options_.size;
  const Grid grid = options_.in_groups ? Grid(Groups{x, y, z}) : Grid(Threads{x, y, z});
  Commands commands = device.record();
  const Timestamp start = commands.timestamp();
  const Timestamp end = commands.dispatch(arguments, grid).timestamp();
  const double first_run = commands.submit().seconds(start, end);
  // Some versions of the layer read what was printed only when the queue is waited for.
  if (prints_) device.wait_idle();

  // Results are those of the first run, as a kernel that works in place changes them each time.
  for (const auto& [name, path] : options_.saves) {
    write_file(path, to_npy(binder.download(arguments.binding(name))));
  }
  std::string verdicts;
  for (size_t i = 0; i < expected.size(); ++i) {
    const BindingInfo& binding = arguments.binding(options_.expects[i].name);
    const Comparison verdict = compare(binder.download(binding), expected[i], options_.tolerance);
    const std::string text = fmt::format("'{}' {}", binding.name.view(), verdict.text);
    if (verdict.matches) {
      (verdicts += text) += '\n';
    } else {
      result.messages.push_back({.where = {options_.expects[i].value}, .text = text});
    }
  }
  // Taken before the timing, which would print it all again.
  const RunResult heard = take_heard();
  append(result.messages, heard.messages);
  result.report += heard.report;
  result.report +=
      fmt::format("{}: {}\n{}", kernel.name(), time(arguments, grid, first_run), verdicts);
}

RunResult Runner::run(Context& context) {
  RunResult result;
  try {
    const Compilation compilation = compile_request(context);
    const CompiledLibrary library = load_library(compilation);
    result.messages = compilation.messages;
    const List<KernelInfo>& kernels = library.info().kernels;
    if (kernels.size() != 1) {
      detail::throw_miss("name one kernel with --kernel", kernels,
                         [](const KernelInfo& kernel) { return kernel.name.view(); });
    }
    open_device(kernels[0]);
    run_on_device(kernels[0], result);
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
