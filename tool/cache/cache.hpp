#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <optional>
#include <string>

#include "base/diagnostic.hpp"
#include "base/hash.hpp"
#include "platform/files.hpp"

namespace shadergen::tool {

struct CacheOptions {
  fs::path folder;  // empty for no cache
  uint64_t max_bytes = uint64_t{1} << 30;
  bool read_only = false;
};

// Bytes by key, in a folder that any number of threads and processes can use at once.
class Cache {
 public:
  // It sees only the entries that were put by the same `writer`.
  explicit Cache(CacheOptions options, Hash writer = {})
      : options_(std::move(options)), writer_(writer) {}

  // Nothing for an entry that is missing or damaged.
  std::optional<std::string> get(Hash key) const;
  // A failure is not fatal: the build only loses its cache.
  void put(Hash key, std::string bytes);

  // Drops the entries used longest ago from where `put` has passed the size limit. Returns a
  // warning if a `put` failed.
  std::optional<Diagnostic> finish();

 private:
  // Each is a folder with an even share of the size limit, so that a small build trims little.
  static constexpr size_t kShards = 64;

  fs::path shard_path(size_t shard) const;
  fs::path path_of(Hash key) const;
  void trim(size_t shard) const;

  CacheOptions options_;
  Hash writer_;
  std::array<std::atomic<bool>, kShards> grown_{};
  std::mutex failure_mutex_;
  std::optional<Diagnostic> failure_;
};

}  // namespace shadergen::tool
