// sanitize_results [--decode-only | --any-integers] PATH... takes .spv and .wgsl files and folders
// of them. It runs each kernel on the sanitizer and on a device, and prints whether they agree.

#include <algorithm>
#include <cstring>
#include <map>

#include "frontend/wgsl/wgsl.hpp"
#include "platform/files.hpp"
#include "sanitize/made_up.hpp"
#include "sanitize/sanitize.hpp"

namespace shadergen::tool::sanitize {
namespace {

constexpr std::string_view kVerdicts[] = {"equal", "different", "no clean launch",
                                          "not on this device", "refused"};

std::vector<wgsl::EntryPoint> kernels_in(const fs::path& file) {
  if (file.extension() == ".wgsl") {
    return wgsl::compile(read_source(file), {.debug_lines = true}).entry_points;
  }
  const std::string bytes = read_file(file);
  Words module(bytes.size() / sizeof(uint32_t));
  std::memcpy(module.data(), bytes.data(), module.size() * sizeof(uint32_t));
  return {{.name = "main", .spirv = module}};
}

std::pair<std::string_view, std::string> decode(const Words& module) {
  try {
    const Program program(module, {});
    return {"accepted", ""};
  } catch (const Error& error) {
    return {"refused", error.diagnostics().front().text};
  }
}

int compare_all(std::vector<std::string> paths) {
  const bool decode_only = std::erase(paths, "--decode-only") != 0;
  const bool any_integers = std::erase(paths, "--any-integers") != 0;
  std::vector<fs::path> files;
  for (const std::string& path : paths) {
    if (!fs::is_directory(path)) {
      files.emplace_back(path);
      continue;
    }
    for (const fs::path& file : fs::recursive_directory_iterator(path)) {
      if (file.extension() == ".spv" || file.extension() == ".wgsl") files.push_back(file);
    }
  }
  if (files.empty())
    fail(Location{}, "usage: sanitize_results [--decode-only | --any-integers] PATH...");
  std::ranges::sort(files);
  Device device;
  std::map<std::string_view, size_t> counts;
  const auto print = [&](const fs::path& file, std::string_view kernel, std::string_view verdict,
                         std::string_view detail) {
    ++counts[verdict];
    fmt::print("{}\t{}\t{}\t{}\n", verdict, file.string(), kernel, detail);
    std::fflush(stdout);
  };
  for (const fs::path& file : files) {
    try {
      for (const wgsl::EntryPoint& kernel : kernels_in(file)) {
        if (decode_only) {
          const auto [verdict, detail] = decode(kernel.spirv);
          print(file, kernel.name, verdict, detail);
        } else {
          const auto [verdict, detail] =
              compare_with_device(device, kernel.spirv, kernel.facts, any_integers);
          print(file, kernel.name, kVerdicts[static_cast<size_t>(verdict)], detail);
        }
      }
    } catch (const Error& error) {
      print(file, "", "not loaded", error.diagnostics().front().text);
    }
  }
  for (const auto& [verdict, count] : counts) fmt::print("total\t{}\t{}\n", verdict, count);
  return counts.contains("different") || counts.contains("refused") ? 1 : 0;
}

}  // namespace
}  // namespace shadergen::tool::sanitize

int main(int argc, char** argv) try {
  return shadergen::tool::sanitize::compare_all({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
