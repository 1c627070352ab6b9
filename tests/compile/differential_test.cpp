// Runs programs at -O0 and at another level, and compares all that they write.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <random>
#include <shadergen/compiler.hpp>
#include <shadergen/runtime.hpp>

#include "compile/random_program.hpp"
#include "platform/parallel.hpp"
#include "spirv/instruction.hpp"
#include "support/device.hpp"

namespace shadergen {
namespace {

using Words = std::vector<uint32_t>;

const std::string kDefaultLevel = CompileRequest().optimization;

CompiledLibrary compile_at(const std::string& level, const std::string& text) {
  return compile({.inputs = {"k.comp"}, .files = {{"k.comp", text}}, .optimization = level});
}

Words random_words(size_t count, uint32_t seed) {
  std::mt19937 random(seed);
  Words words(count);
  for (uint32_t& word : words) word = random();
  return words;
}

// Without the validation layer, which would take most of the time.
Device& plain_device() {
  static Device device;
  return device;
}

Words results_of(Kernel kernel, uint32_t seed) {
  Device& device = plain_device();
  const auto y = device.upload(Words(kResultWords));
  const auto uniform = device.upload(random_words(kUniformWords, seed));
  const auto records = device.upload(random_words(kRecordWords, ~seed));
  NamedArguments arguments(kernel);
  for (const BindingInfo& binding : kernel->bindings) {
    arguments.bind(binding.binding, binding.binding == 0   ? y.resource()
                                    : binding.binding == 1 ? uniform.resource()
                                                           : records.resource());
  }
  device.record().dispatch(arguments, Groups{1}).submit();
  Words results = device.download(y);
  for (const uint32_t word : device.download(records)) results.push_back(word);
  return results;
}

bool has_calls(Kernel kernel) {
  using namespace tool::spirv;
  return std::ranges::count(Instructions(kernel.spirv()), Op::OpFunctionCall, &Instruction::op) !=
         0;
}

// A level may give another result only where it warns that it might.
void compare_random_programs(const std::string& level, uint32_t count) {
  if (skips_on_swiftshader(plain_device(), kOptimiserFaults)) return;
  if (const char* wanted = std::getenv("SHADERGEN_TEST_PROGRAMS")) count = std::stoul(wanted);
  std::atomic<uint32_t> optimized = 0;
  std::atomic<uint32_t> warned = 0;
  tool::parallel_for(count, 0, [&](size_t index) {
    const auto seed = static_cast<uint32_t>(index);
    const std::string text = random_program(seed);
    const CompiledLibrary library = compile_at(level, text);
    optimized += has_calls(library.kernel()) ? 0 : 1;
    if (library.warnings().find("wrong result") != std::string::npos) {
      EXPECT_THAT(level, testing::AnyOf("2", "s"));
      ++warned;
      return;
    }
    EXPECT_EQ(results_of(library.kernel(), seed), results_of(compile_at("0", text).kernel(), seed))
        << "seed " << seed << ":\n"
        << text;
  });
  fmt::print("-O{}: {} programs, {} optimised, {} with a warning\n", level, count, optimized.load(),
             warned.load());
  EXPECT_GT(optimized - warned, count / 4) << "too few programs test the passes";
}

TEST(UnrolledLoops, D1KeepTheLastTestOfTheirCondition) {
  for (const std::string& level : {kDefaultLevel, std::string("1")}) {
    const CompiledLibrary library = compile_at(level, R"(#version 450
      #extension GL_EXT_control_flow_attributes : require
      layout(binding = 0) buffer Y { uint y[]; };
      void main() {
        uint i = 0;
        [[unroll]] while (i++ < 4) y[0] += 7;
        y[0] = i;
        [[unroll]] for (uint j = 0; y[1] += 1, j < 4; ++j) y[2] += 7;
      })");
    const Words results = results_of(library.kernel(), 0);
    EXPECT_THAT(Words(results.begin(), results.begin() + 3), testing::ElementsAre(5, 5, 28));
  }
}

TEST(CopiesOfABuffer, D1OutlastAWriteThroughAnotherBinding) {
  if (skips_on_swiftshader(plain_device(), kOptimiserFaults)) return;
  const std::string text = R"(#version 450
    struct Row { uint values[8]; };
    layout(binding = 0) buffer Y { uint y[]; };
    layout(binding = 2) readonly buffer Before { Row before; };
    layout(binding = 3) buffer After { uint after[]; };
    void reverse(const Row row, uint count) {
      for (uint i = 0; i < count; ++i) after[i] = row.values[count - 1 - i];
    }
    void main() { reverse(before, y[0] + 8); })";
  Words expected = random_words(kRecordWords, ~0U);
  std::reverse(expected.begin(), expected.begin() + 8);
  for (const std::string& level : {kDefaultLevel, std::string("1")}) {
    const Words results = results_of(compile_at(level, text).kernel(), 0);
    EXPECT_EQ(Words(results.begin() + kResultWords, results.end()), expected);
  }
}

TEST(RandomPrograms, AgreeAtTheDefaultLevel) { compare_random_programs(kDefaultLevel, 100); }
TEST(RandomPrograms, AgreeAtO1) { compare_random_programs("1", 50); }
TEST(RandomPrograms, AgreeAtO2OrGetAWarning) { compare_random_programs("2", 50); }
TEST(RandomPrograms, AgreeAtOsOrGetAWarning) { compare_random_programs("s", 25); }

}  // namespace
}  // namespace shadergen
