#include <random>

#include "builder/fixture.hpp"
#include "builder/rival.hpp"

namespace shadergen::tool {
namespace {

class RandomHistory : public Build, public testing::WithParamInterface<unsigned> {
 protected:
  size_t below(size_t bound) { return random_() % bound; }
  std::string some_name() { return fmt::format("k{}", below(4)); }

  // Few values, so that earlier states come back and the cache is hit.
  void change_something() {
    std::error_code absent;
    const std::string name = some_name();
    const size_t value = below(3);
    const std::string header = fmt::format("{}/h.h", below(2) == 0 ? "early" : "in");
    const std::vector<std::function<void()>> changes{
        [&] { write(name + ".glsl", glsl(fmt::format("y[{}] = H;", value), "#include \"h.h\"")); },
        [&] { write(name + ".glsl", glsl(value == 0 ? "absent;" : "y[0] = 1;")); },
        [&] {
          write(name + "w.wgsl",
                fmt::format("@compute @workgroup_size({}) fn main() {{}}", value + 1));
        },
        [&] { write("s.yaml", fmt::format("t: {{forall: {{N: [{{RANGE: [0, {}]}}]}}}}", value)); },
        [&] { scratch.write(header, fmt::format("#define H {}", value)); },
        [&] { fs::remove(header); },
        [&] { fs::remove("in/" + name + ".glsl"); },
        [&] { fs::rename("in/" + name + ".glsl", "in/" + some_name() + ".glsl", absent); },
        [&] { fs::remove("out/spv/" + name + ".spv"); },
        [&] { request.definitions = {parse_definition(fmt::format("D={}", value))}; },
        [&] { request.compile.optimization = static_cast<Optimization>(value); },
        [&] { request.compile.debug = value == 0; },
        [&] { options.emit.cpp = {.portable = value == 0, .bin_file = value == 1}; },
        [&] {
          options.emit.kinds = value == 0 ? std::set<std::string>{"spv"}
                                          : std::set<std::string>{"cpp", "spv", "source"};
        },
        [&] { start().interrupt(pause()); },
        [&] { start(value * 600).wait(); }};
    changes[below(changes.size())]();
  }

  Rival start(std::optional<size_t> largest_file = {}) {
    const auto work = [wanted = request, how = options] {
      error_of([&] { tool::build(wanted, how); });
    };
    return Rival(work, largest_file);
  }

  std::chrono::microseconds pause() { return std::chrono::microseconds(below(15'000)); }

 private:
  std::mt19937 random_{GetParam()};
};

TEST_P(RandomHistory, AlwaysEndsAsACleanBuildWould) {
  write("s.yaml", "t: {forall: {N: [0]}}");
  write("t.glsl", glsl("y[0] = ${N} + ${D};"));
  request.definitions = {parse_definition("D=0")};
  request.include_dirs = {"early"};
  size_t successes = 0;
  for (int step = 0; step < 80; ++step) {
    SCOPED_TRACE(step);
    for (size_t changes = 1 + below(3); changes > 0; --changes) change_something();
    // Another build shares the cache and the folder.
    Rival rival = start();
    const std::string messages = build();
    const bool failed = !messages.empty();
    if (below(2) == 0) {
      rival.interrupt(pause());
    } else {
      rival.wait();
    }
    const Files wanted = clean_build();
    ASSERT_EQ(failed, wanted.empty()) << messages;
    if (failed) continue;
    ++successes;
    Files got = files_under("out");
    std::erase_if(got, [](const auto& file) {
      return is_temporary(fs::path(file.first).filename().string());
    });
    ASSERT_EQ(got, wanted);
  }
  EXPECT_GT(successes, 15);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomHistory, testing::Values(1, 2, 3));

}  // namespace
}  // namespace shadergen::tool
