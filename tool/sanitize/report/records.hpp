// What `shadergen sanitize` and its layer tell each other. The layer gets its settings from the
// environment. It appends records to a file as it goes, so that a crash loses none.
#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "base/diagnostic.hpp"
#include "platform/files.hpp"

namespace shadergen::tool::report {

inline constexpr const char* kSettingsVariable = "SHADERGEN_SANITIZE_SETTINGS";

// A bound of 0 is no bound.
struct Settings {
  std::string folder;  // for the records
  std::vector<std::string> only;
  std::vector<std::string> exclude;
  uint32_t subgroup_size = 0;  // 0 for the device's own
  uint64_t max_workgroups = 64;
  uint64_t max_repeats = 64;
  uint64_t max_dispatches = 1024;
  uint64_t max_memory = 2048;  // in MiB
  uint64_t max_steps = 10'000'000;
  bool ignore_robust_access = false;
};

std::string to_text(const Settings& settings);
// Throws Error for other text than to_text's.
Settings parse_settings(std::string_view text);

// Each dispatch is counted as `submitted`, and later as one of the next three.
enum class Event : uint8_t {
  submitted,
  checked_in_full,
  checked_in_part,
  skipped,
  ran_at_other_subgroup_size,
  device_opened
};

struct Count {
  Event event = Event::submitted;
  std::string kernel;
  std::string reason;
  uint64_t times = 1;
};

struct Finding {
  std::string key;  // the same for the same fault in any kernel
  std::string kind;
  std::string kernel;
  Diagnostic diagnostic;
};

using Record = std::variant<Count, Finding>;

// Appends to a file of its own. Any thread may call it.
class RecordWriter {
 public:
  explicit RecordWriter(const fs::path& folder);
  // Throws Error.
  void write(const std::vector<Record>& records) const;

 private:
  fs::path file_;
};

class RecordReader {
 public:
  explicit RecordReader(fs::path folder) : folder_(std::move(folder)) {}
  // The whole records that any process has written since the last call.
  std::vector<Record> read_new();

 private:
  fs::path folder_;
  std::map<fs::path, std::streamoff> offsets_;
};

}  // namespace shadergen::tool::report
