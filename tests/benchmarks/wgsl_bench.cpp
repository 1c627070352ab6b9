// Reads paths of WGSL files from stdin, one a line.
//   wgsl_bench verdicts   prints a line for each: its path, a tab, the verdict, a tab, the message
//   wgsl_bench time       prints the median over the files of each one's fastest run

#include <algorithm>
#include <chrono>
#include <iostream>

#include "frontend/wgsl/check/check.hpp"
#include "frontend/wgsl/parse/parse.hpp"
#include "frontend/wgsl/validation.hpp"
#include "frontend/wgsl/wgsl.hpp"
#include "platform/files.hpp"

namespace shadergen::tool::wgsl {
namespace {

std::string_view first_line(std::string_view text) { return text.substr(0, text.find('\n')); }

std::string verdict(const std::string& path) {
  try {
    const CompileResult compiled = compile(read_source(path), {});
    std::string found = compiled.entry_points.empty() ? "no-entry-point\t" : "valid\t";
    for (const EntryPoint& entry : compiled.entry_points) {
      if (validation_fault(entry.spirv).empty()) continue;
      const std::string fault = validation_fault(entry.spirv, true);
      if (!fault.empty()) return fmt::format("invalid\t{}", first_line(fault));
      found = "valid\tneeds uniformBufferStandardLayout";
    }
    return found;
  } catch (const Error& error) {
    return fmt::format("refused\t{}", first_line(error.what()));
  }
}

template <typename Work>
void report_time(std::string_view what, const std::vector<Source>& sources, Work work) {
  using Clock = std::chrono::steady_clock;
  constexpr int kRuns = 5;
  std::vector<Clock::duration> fastest(sources.size(), Clock::duration::max());
  for (int run = 0; run < kRuns; ++run) {
    for (size_t i = 0; i < sources.size(); ++i) {
      const auto start = Clock::now();
      work(sources[i]);
      fastest[i] = std::min(fastest[i], Clock::now() - start);
    }
  }
  std::ranges::sort(fastest);
  const std::chrono::duration<double, std::milli> median = fastest[fastest.size() / 2];
  fmt::print("{}: {:.3f} ms, the median of {} files\n", what, median.count(), sources.size());
}

int run(std::string_view mode) {
  std::vector<Source> sources;
  for (std::string path; std::getline(std::cin, path);) {
    if (mode == "verdicts") {
      std::cout << path << '\t' << verdict(path) << '\n' << std::flush;
    } else {
      sources.push_back(read_source(path));
    }
  }
  if (sources.empty()) return 0;
  report_time("parse and check", sources, [](const Source& source) { check(parse(source)); });
  report_time("to SPIR-V", sources, [](const Source& source) { compile(source, {}); });
  return 0;
}

}  // namespace
}  // namespace shadergen::tool::wgsl

int main(int argc, char** argv) try {
  const std::string_view mode = argc == 2 ? argv[1] : "";
  if (mode == "verdicts" || mode == "time") return shadergen::tool::wgsl::run(mode);
  std::cerr << "usage: wgsl_bench verdicts|time < PATHS\n";
  return 2;
} catch (const std::exception& error) {
  std::cerr << error.what();
  return 1;
}
