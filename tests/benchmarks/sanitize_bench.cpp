// sanitize_bench FOLDER [PEER_COMMAND...] times the sanitizer on four kernels. With a command such
// as `oclgrind-kernel --data-races --uninitialized`, it also writes each kernel in OpenCL C to
// FOLDER with a .sim file for the same launch, and times that command on it.

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <deque>

#include <fmt/ranges.h>
#include <sys/resource.h>

#include "frontend/glsl/glsl.hpp"
#include "platform/files.hpp"
#include "sanitize/sanitize.hpp"
#include "stopwatch.hpp"

namespace shadergen::tool::sanitize {
namespace {

struct Array {
  std::string_view type;
  std::string_view name;
  size_t count;
  bool is_output = false;
};

// The body is in the language that GLSL and OpenCL C have in common, once a few macros are defined.
struct Workload {
  std::string_view name;
  std::array<uint32_t, 2> groups;
  std::array<uint32_t, 2> size;
  std::vector<Array> arrays;
  std::string_view shared;
  std::string_view body;
};

const Workload kWorkloads[] = {
    {"product",
     {12, 12},
     {16, 16},
     {{"float", "a", 192 * 192}, {"float", "b", 192 * 192}, {"float", "c", 192 * 192, true}},
     "SHARED float left[16][16]; SHARED float right[16][16];",
     R"(
      uint n = WIDTH; float sum = 0.0f;
      for (uint first = 0; first < n; first += 16) {
        left[LY][LX] = a[GY * n + first + LX];
        right[LY][LX] = b[(first + LY) * n + GX];
        BARRIER;
        for (uint k = 0; k < 16; ++k) sum += left[LY][k] * right[k][LX];
        BARRIER;
      }
      c[GY * n + GX] = sum;)"},
    {"reduction",
     {2048, 1},
     {256, 1},
     {{"float", "x", 1 << 20}, {"float", "y", 2048, true}},
     "SHARED float partial[256];",
     R"(
      partial[LX] = x[GX] + x[GX + WIDTH];
      BARRIER;
      for (uint k = 128; k > 0; k >>= 1) {
        if (LX < k) partial[LX] += partial[LX + k];
        BARRIER;
      }
      if (LX == 0) y[GX / 256] = partial[0];)"},
    {"stencil",
     {64, 64},
     {16, 16},
     {{"float", "x", 1 << 20}, {"float", "y", 1 << 20, true}},
     "",
     R"(
      uint n = WIDTH; uint at = GY * n + GX; float value = x[at];
      if (GX > 0 && GY > 0 && GX < n - 1 && GY < n - 1) {
        value = 0.2f * (value + x[at - 1] + x[at + 1] + x[at - n] + x[at + n]);
      }
      y[at] = value;)"},
    {"histogram",
     {1024, 1},
     {256, 1},
     {{"uint", "x", 1 << 22}, {"uint", "counts", 256}},
     "SHARED uint bins[256];",
     R"(
      bins[LX] = 0;
      BARRIER;
      for (uint i = 0; i < 16; ++i) ATOMIC_ADD(bins[x[i * WIDTH + GX] * 2654435761u >> 24], 1u);
      BARRIER;
      ATOMIC_ADD(counts[LX], bins[LX]);)"}};

constexpr std::string_view kGlslMacros = R"(#version 450
#define SHARED shared
#define BARRIER barrier()
#define ATOMIC_ADD(place, value) atomicAdd(place, value)
#define LX gl_LocalInvocationID.x
#define LY gl_LocalInvocationID.y
#define GX gl_GlobalInvocationID.x
#define GY gl_GlobalInvocationID.y
#define WIDTH (gl_NumWorkGroups.x * gl_WorkGroupSize.x)
)";

constexpr std::string_view kOpenClMacros = R"(#define SHARED local
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#define ATOMIC_ADD(place, value) atomic_add(&place, value)
#define LX (uint)get_local_id(0)
#define LY (uint)get_local_id(1)
#define GX (uint)get_global_id(0)
#define GY (uint)get_global_id(1)
#define WIDTH (uint)get_global_size(0)
)";

struct Seconds {
  double wall = 0;
  double processor = 0;  // of all threads and child processes
};

Seconds now() {
  Seconds time{
      std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count()};
  for (const int who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    getrusage(who, &usage);
    for (const timeval part : {usage.ru_utime, usage.ru_stime}) {
      time.processor += static_cast<double>(part.tv_sec) + static_cast<double>(part.tv_usec) * 1e-6;
    }
  }
  return time;
}

template <typename F>
Seconds seconds_of(F work) {
  const Seconds start = now();
  work();
  const Seconds end = now();
  return {end.wall - start.wall, end.processor - start.processor};
}

// From the shader's text to the findings. An input holds 0, 1, 2 and so on.
void sanitize(const Workload& workload) {
  std::string text = fmt::format("{}layout(local_size_x = {}, local_size_y = {}) in;\n",
                                 kGlslMacros, workload.size[0], workload.size[1]);
  std::deque<std::vector<uint32_t>> words;
  std::deque<Memory> memories;
  Dispatch dispatch{.groups = {workload.groups[0], workload.groups[1], 1}};
  for (const Array& array : workload.arrays) {
    const uint32_t binding = spirv::word(words.size());
    text += fmt::format("layout(binding = {0}) buffer B{0} {{ {1} {2}[]; }};\n", binding,
                        array.type, array.name);
    std::vector<uint32_t>& values = words.emplace_back(array.count);
    const bool is_float = array.type == "float";
    for (uint32_t i = 0; i < array.count; ++i)
      values[i] = is_float ? std::bit_cast<uint32_t>(static_cast<float>(i)) : i;
    Memory& memory =
        memories.emplace_back(Memory{.bytes = std::as_writable_bytes(std::span(values))});
    if (array.is_output) memory.mark_uninitialised();
    dispatch.descriptors.push_back({.binding = binding, .memory = &memory});
  }
  text += fmt::format("{}\nvoid main() {{{}\n}}\n", workload.shared, workload.body);
  const GlslResult compiled = compile_glsl(text, {.debug = true}, {});
  if (compiled.spirv.empty()) throw Error(compiled.diagnostics);
  const Result result = run(Program(compiled.spirv, {}), dispatch);
  if (!result.findings.empty()) throw Error(to_diagnostic(result.findings.front(), workload.name));
}

void run_peer(const Workload& workload, const fs::path& folder, const std::string& command) {
  std::vector<std::string> parameters;
  const fs::path source = fs::absolute(folder / fmt::format("{}.cl", workload.name));
  std::string launch =
      fmt::format("{}\n{}\n{} {} 1\n{} {} 1\n", source.string(), workload.name,
                  workload.groups[0] * workload.size[0], workload.groups[1] * workload.size[1],
                  workload.size[0], workload.size[1]);
  for (const Array& array : workload.arrays) {
    parameters.push_back(fmt::format("global {}* {}", array.type, array.name));
    launch +=
        fmt::format("<size={} {}>\n", array.count * 4,
                    array.is_output ? "noinit" : fmt::format("range=0:1:{}", array.count - 1));
  }
  write_file(source,
             fmt::format("{}kernel void {}({}) {{\n{}{}\n}}\n", kOpenClMacros, workload.name,
                         fmt::join(parameters, ", "), workload.shared, workload.body));
  const fs::path file = fs::path(source).replace_extension(".sim");
  write_file(file, launch);
  if (std::system(fmt::format("{} \"{}\"", command, file.string()).c_str()) != 0) {
    fail(Location{}, "the peer failed on {}", file.string());
  }
}

void measure(const fs::path& folder, const std::string& command) {
  compile_glsl("#version 450\nvoid main() {}", {}, {});  // builds glslang's tables
  fmt::print("kernel         wall      CPU  peer's wall  peer's CPU  ratio of CPU\n");
  double logarithms = 0;
  for (const Workload& workload : kWorkloads) {
    std::vector<double> wall;
    std::vector<double> processor;
    for (int round = 0; round < 5; ++round) {
      const Seconds ours = seconds_of([&] { sanitize(workload); });
      wall.push_back(ours.wall);
      processor.push_back(ours.processor);
    }
    fmt::print("{:<10} {:6.3f} s {:6.3f} s", workload.name, median(wall), median(processor));
    if (!command.empty()) {
      const Seconds peer = seconds_of([&] { run_peer(workload, folder, command); });
      const double ratio = peer.processor / median(processor);
      logarithms += std::log(ratio);
      fmt::print(" {:10.1f} s {:9.1f} s {:12.0f}x", peer.wall, peer.processor, ratio);
    }
    fmt::print("\n");
    std::fflush(stdout);
  }
  if (command.empty()) return;
  fmt::print("geometric mean: {:.0f}x\n", std::exp(logarithms / std::size(kWorkloads)));
}

}  // namespace
}  // namespace shadergen::tool::sanitize

int main(int argc, char** argv) try {
  using namespace shadergen::tool;
  if (argc < 2) fail(Location{}, "usage: sanitize_bench FOLDER [PEER_COMMAND...]");
  sanitize::measure(argv[1], fmt::format("{}", fmt::join(argv + 2, argv + argc, " ")));
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
