#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <random>

#include "builder/fixture.hpp"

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
        [&] { finish(start([] {}), true); },
        [&] { finish(start([&] { fill_disk_at(value * 600); }), false); }};
    changes[below(changes.size())]();
  }

  static void fill_disk_at(size_t file_bytes) {
    std::signal(SIGXFSZ, SIG_IGN);
    const rlimit limit{file_bytes, file_bytes};
    setrlimit(RLIMIT_FSIZE, &limit);
  }

  pid_t start(const std::function<void()>& prepare) {
    const pid_t child = fork();
    if (child != 0) return child;
    prepare();
    build();
    _exit(0);
  }

  void finish(pid_t child, bool killed) {
    if (killed) {
      usleep(below(15'000));
      kill(child, SIGKILL);
    }
    int status = 0;
    waitpid(child, &status, 0);
    EXPECT_TRUE(killed || status == 0);
  }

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
    const pid_t rival = start([] {});
    const std::string messages = build();
    const bool failed = !messages.empty();
    finish(rival, below(2) == 0);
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
