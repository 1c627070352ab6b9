// The time of each emitter and each call of the runtime, among few things and among ten thousand.
// A cost for each item that grows from one column to the next is a fault.
#include <fmt/format.h>

#include <functional>
#include <random>
#include <shadergen/runtime.hpp>

#include "bench_kernels.hpp"
#include "benchmarks/stopwatch.hpp"
#include "emit/libraries.hpp"
#include "profile/profile.hpp"

namespace shadergen {
namespace {

constexpr size_t kMany = 10'000;

// `seconds_for(n)` times n items. One item is timed again and again, until that has taken a while.
void row(std::string_view name, const std::function<double(size_t)>& seconds_for) {
  std::vector<double> alone;
  for (double total = 0; alone.size() < 101 && total < 0.2; total += alone.back())
    alone.push_back(seconds_for(1));
  fmt::print("{:<44}{:>12.2f}{:>12.2f}\n", name, median(alone) * 1e6,
             seconds_for(kMany) / kMany * 1e6);
}

double each(size_t count, const std::function<void(size_t)>& action) {
  return thread_seconds([&] {
    for (size_t i = 0; i < count; ++i) action(i);
  });
}

// Its modules all differ, in the generator's number.
tool::Library library_of(size_t kernels, bool in_one_op) {
  static const tool::CompiledModule module = tool::module_of(tool::scale_text("float"));
  tool::Library library = tool::library_of_ops({});
  for (size_t i = 0; i < kernels; ++i) {
    const std::string name = fmt::format("scale_{}", i);
    if (i == 0 || !in_one_op) library.ops.push_back({name});
    auto own = std::make_shared<tool::CompiledModule>(module);
    own->spirv[2] = static_cast<uint32_t>(i);
    library.ops.back().kernels.push_back(
        {name, {}, {{"N", static_cast<int64_t>(i)}, {"S", name}}, own});
  }
  return library;
}

void time_emitters(const DeviceInfo& device) {
  using namespace tool;
  const auto emitting = [](const char* kind, CppOptions cpp = {}) {
    return [=](const Library& library) { return emit(library, {{kind}, cpp}, false, 1).messages; };
  };
  const std::pair<const char*, std::function<Diagnostics(const Library&)>> emitters[] = {
      {"cpp", emitting("cpp")},
      {"cpp, portable", emitting("cpp", {.portable = true})},
      {"cpp, compressed", emitting("cpp", {.compress = true})},
      {"json", emitting("json")},
      {"msl", emitting("msl")},
      {"hlsl", emitting("hlsl")},
      {"profile check", [&](const Library& library) { return check_library(library, device); }},
  };
  for (const auto& emitter : emitters) {
    for (const bool in_one_op : {true, false}) {
      row(fmt::format("{} ({})", emitter.first, in_one_op ? "one op" : "an op a kernel"),
          [&](size_t count) {
            const Library library = shadergen::library_of(count, in_one_op);
            return thread_seconds([&] {
              if (auto faults = emitter.second(library); !faults.empty()) throw tool::Error(faults);
            });
          });
    }
  }
}

void time_look_ups(const Device& device) {
  const auto in_library =
      [](std::string_view name,
         const std::function<void(const LibraryInfo&, const std::string&)>& action) {
        row(name, [&](size_t count) {
          const std::string blob = tool::kernel_tables(library_of(count, false));
          const auto& library = *reinterpret_cast<const LibraryInfo*>(blob.data());
          std::vector<std::string> names(1000);
          for (size_t i = 0; i < 1000; ++i) names[i] = library.kernels[i * 7919 % count].name.str();
          return each(1000, [&](size_t i) { action(library, names[i]); }) / 1000 *
                 static_cast<double>(count);
        });
      };
  in_library("library.kernel(name)",
             [](const auto& library, const auto& name) { library.kernel(name); });
  in_library("library.op(name)", [](const auto& library, const auto& name) { library.op(name); });
  in_library("device.supports",
             [&](const auto& library, const auto& name) { device.supports(library.kernel(name)); });
}

void time_resources(Device& device) {
  const auto make_and_drop = [&](std::string_view name, const auto& make) {
    row(name, [&](size_t count) {
      std::vector<decltype(make(0))> made;
      std::mt19937 random(1);
      const double seconds = each(count, [&](size_t i) { made.push_back(make(i)); });
      std::ranges::shuffle(made, random);
      return seconds + thread_seconds([&] { made.clear(); });
    });
  };
  const std::vector<float> values(256);
  make_and_drop("buffer, made and dropped", [&](size_t i) { return device.buffer(1 + i % 4096); });
  make_and_drop("image, made and dropped",
                [&](size_t) { return device.image({.extent = {8, 8}}); });
  make_and_drop("upload of 1 KiB to a new buffer", [&](size_t) { return device.upload(values); });
  const auto buffer = device.upload(values);
  row("download of 1 KiB",
      [&](size_t count) { return each(count, [&](size_t) { device.download(buffer); }); });
}

void time_commands(Device& device) {
  const auto kernel = bench_kernels::step::get();
  std::vector<Buffer<uint32_t>> buffers;
  for (size_t i = 0; i <= kMany; ++i) buffers.push_back(device.buffer<uint32_t>(1));
  const auto pool = device.buffer<uint32_t>(128 * kMany);
  const auto recorded = [&](std::string_view name,
                            const std::function<void(Commands&, size_t)>& action) {
    row(name, [&](size_t count) {
      Commands commands = device.record();
      return each(count, [&](size_t i) { action(commands, i); });
    });
  };
  const auto spec_of = [](size_t i) { return bench_kernels::step::Spec{static_cast<uint32_t>(i)}; };
  size_t prepared = 0;
  row("prepare, a new pipeline", [&](size_t count) {
    return each(count, [&](size_t) { device.prepare(kernel, bytes_of(spec_of(prepared++))); });
  });
  recorded("dispatch, each on new buffers", [&](Commands& commands, size_t i) {
    commands.dispatch(kernel, {buffers[i], buffers[i + 1]}, Groups{1});
  });
  recorded("dispatch, each on a scattered slice", [&](Commands& commands, size_t i) {
    commands.dispatch(kernel, {buffers[0], pool.slice(i * 7919 % kMany * 128, 1)}, Groups{1});
  });
  recorded("dispatch, each of another pipeline", [&](Commands& commands, size_t i) {
    commands.dispatch(kernel, {.x = buffers[0], .y = buffers[1], .spec = spec_of(i)}, Groups{1});
  });
  recorded("dispatch by names", [&](Commands& commands, size_t i) {
    NamedArguments arguments(kernel);
    commands.dispatch(arguments.bind("x", buffers[0]).bind("y", buffers[1]).set("amount", i),
                      Groups{1});
  });
  recorded("copy",
           [&](Commands& commands, size_t i) { commands.copy(buffers[i], buffers[i + 1]); });
  recorded("fill and barrier",
           [&](Commands& commands, size_t i) { commands.fill(buffers[i]).barrier(); });
  row("record, dispatch, submit and wait", [&](size_t count) {
    return each(count, [&](size_t) {
      device.record().dispatch(kernel, {buffers[0], buffers[1]}, Groups{1}).submit().wait();
    });
  });
  row("timestamp, taken and read", [&](size_t count) {
    Commands commands = device.record();
    const double seconds = each(count, [&](size_t) { commands.timestamp(); });
    const Submission done = commands.submit();
    return seconds + each(count, [&](size_t i) { done.seconds({0}, {static_cast<uint32_t>(i)}); });
  });
}

}  // namespace
}  // namespace shadergen

int main(int argc, char** argv) try {
  using namespace shadergen;
  const std::string_view part = argc > 1 ? argv[1] : "";
  Device device;
  fmt::print("{:<44}{:>12}{:>12}\n", "microseconds an item, among", 1, kMany);
  if (part != "calls") time_emitters(device.info());
  if (part == "emitters") return 0;
  time_look_ups(device);
  time_resources(device);
  time_commands(device);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
