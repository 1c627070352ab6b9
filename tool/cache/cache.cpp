#include "cache/cache.hpp"

#include <algorithm>
#include <chrono>
#include <tuple>

namespace shadergen::tool {
namespace {

constexpr size_t kHexDigits = 32;
// An entry's date is when it was last used, to this precision.
constexpr std::chrono::hours kDateGrain{1};

std::string checksum(Hash key, std::string_view bytes) { return combine(key, hash(bytes)).hex(); }

bool is_entry_name(std::string_view name) {
  return name.size() == kHexDigits &&
         name.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace

fs::path Cache::shard_path(size_t shard) const {
  return options_.folder / fmt::format("{:02x}", shard);
}

fs::path Cache::path_of(Hash key) const { return shard_path(key.low % kShards) / key.hex(); }

std::optional<std::string> Cache::get(Hash key) const {
  if (options_.folder.empty()) return std::nullopt;
  key = combine(writer_, key);
  const fs::path path = path_of(key);
  std::optional<std::string> bytes = try_read_file(path);
  if (!bytes || bytes->size() < kHexDigits) return std::nullopt;
  const size_t size = bytes->size() - kHexDigits;
  if (!bytes->ends_with(checksum(key, std::string_view(*bytes).substr(0, size))))
    return std::nullopt;
  bytes->resize(size);

  const auto now = std::chrono::system_clock::now();
  if (!options_.read_only && status_of(path).date < now - kDateGrain)
    std::ignore = set_file_date(path, now);
  return bytes;
}

void Cache::put(Hash key, std::string bytes) {
  if (options_.folder.empty() || options_.read_only) return;
  key = combine(writer_, key);
  bytes += checksum(key, bytes);
  try {
    write_file(path_of(key), bytes);
    grown_[key.low % kShards] = true;
  } catch (const Error& error) {
    const std::lock_guard lock(failure_mutex_);
    failure_ = {.severity = Severity::warning,
                .where = {path_text(options_.folder)},
                .text = "the cache was not updated: " + error.diagnostics().front().text};
  }
}

void Cache::trim(size_t shard) const {
  struct Entry {
    FileTime used;
    uint64_t size;
    fs::path path;
  };
  std::vector<Entry> entries;
  // Another process may be trimming too, so every call here can fail.
  std::error_code error;
  const auto abandoned_before = std::chrono::system_clock::now() - kDateGrain;
  for (FolderEntry& file : folder_entries(shard_path(shard), error)) {
    const std::string name = path_text(file.path.filename());
    if (is_temporary(name) && status_of(file.path).date < abandoned_before)
      std::ignore = remove_file(file.path);
    if (!is_entry_name(name)) continue;
    if (const FileStatus status = status_of(file.path); status.type == FileType::file) {
      entries.push_back({status.date, status.size, std::move(file.path)});
    }
  }
  const uint64_t share = options_.max_bytes / kShards;
  uint64_t total = 0;
  for (const Entry& entry : entries) total += entry.size;
  if (total <= share) return;
  std::ranges::sort(entries, {}, &Entry::used);
  for (const Entry& entry : entries) {
    if (total <= share) break;
    std::ignore = remove_file(entry.path);
    total -= entry.size;
  }
}

std::optional<Diagnostic> Cache::finish() {
  for (size_t shard = 0; shard < kShards; ++shard) {
    if (grown_[shard].exchange(false)) trim(shard);
  }
  return std::exchange(failure_, std::nullopt);
}

}  // namespace shadergen::tool
