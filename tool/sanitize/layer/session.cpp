#include "sanitize/layer/session.hpp"

#include <atomic>
#include <cstdio>
#include <cstdlib>

namespace shadergen::tool::layer {

// Nothing global in the layer is ever destroyed, as a program's own globals may call Vulkan last.
const report::Settings& settings() {
  static const auto* const kSettings = [] {
    const char* const text = std::getenv(report::kSettingsVariable);
    return new report::Settings(report::parse_settings(text != nullptr ? text : ""));
  }();
  return *kSettings;
}

void write_records(const std::vector<report::Record>& records) {
  static const auto* const kWriter =
      new report::RecordWriter(std::u8string(settings().folder.begin(), settings().folder.end()));
  static std::atomic<bool> complained = false;
  try {
    kWriter->write(records);
  } catch (const Error& error) {
    if (!complained.exchange(true)) std::fputs(error.what(), stderr);
  }
}

}  // namespace shadergen::tool::layer
