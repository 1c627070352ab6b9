#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cache/cache.hpp"
#include "platform/files.hpp"
#include "spec/macros.hpp"
#include "toolchain/options.hpp"

namespace shadergen::tool {

// Called from any thread, one call at a time.
using Progress = std::function<void(size_t done, size_t total, std::string_view kernel)>;

// Which kernels to make, and how.
struct Request {
  std::vector<fs::path> inputs;  // specs, shaders and folders
  std::vector<fs::path> include_dirs;
  std::vector<Definition> definitions;
  const Dialect* dialect = nullptr;  // of every shader whose spec names none
  std::vector<std::string> only;     // globs
  std::vector<fs::path> only_files;  // of more globs, one a line
  CompileOptions compile;
  bool level_is_given = false;  // it then replaces that of each recorded call that optimises
  std::vector<std::string> keep_level;  // globs, of the recorded calls that are spared from that
  std::string toolchain = toolchain_version();

  // These change no result.
  CacheOptions cache;
  unsigned jobs = 0;  // 0 for one a core
  Progress progress;

  // Differs wherever the results can.
  std::string text() const;
};

Cache open_cache(const Request& request);

}  // namespace shadergen::tool
