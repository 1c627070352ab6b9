#include "project/ownership.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace shadergen::tool {
namespace {

constexpr std::string_view kRecordEnding = ".shadergen";
constexpr std::string_view kRecordBanner =
    "// The files that shadergen wrote here, and may remove.\n";
constexpr size_t kHashDigits = 32;

}  // namespace

Ownership::Ownership(std::string_view text) {
  for (std::string_view line : split(text, "\n")) {
    line = trim_right(line, "\r");
    std::string_view digits;
    if (line.find(' ') == kHashDigits &&
        line.find_first_not_of("0123456789abcdef") == kHashDigits) {
      digits = line.substr(0, kHashDigits);
      line.remove_prefix(kHashDigits + 1);
    }
    if (stays_inside(line)) hashes_[std::string(line)].emplace(digits);
  }
}

Ownership Ownership::read(const fs::path& record) {
  return Ownership(try_read_file(record).value_or(""));
}

std::string Ownership::text() const {
  std::string text(kRecordBanner);
  for (const auto& [path, hashes] : hashes_) {
    for (const std::string& digits : hashes) {
      text += fmt::format("{}{}{}\n", digits, digits.empty() ? "" : " ", path);
    }
  }
  return text;
}

void Ownership::add(const std::string& path, Hash contents) {
  hashes_[path].insert(contents.hex());
}

void Ownership::add_from(const Ownership& other, const std::string& path) {
  const auto& hashes = other.hashes_.at(path);
  hashes_[path].insert(hashes.begin(), hashes.end());
}

std::vector<std::string> Ownership::paths() const {
  std::vector<std::string> paths;
  paths.reserve(hashes_.size());
  for (const auto& entry : hashes_) paths.push_back(entry.first);
  return paths;
}

bool Ownership::matches(const std::string& path, std::string_view bytes) const {
  const auto found = hashes_.find(path);
  return found != hashes_.end() &&
         (found->second.contains(hash(bytes).hex()) ||
          found->second.contains(hash(replace_all(bytes, "\r\n", "\n")).hex()));
}

bool Ownership::lacks_hash(const std::string& path) const {
  const auto found = hashes_.find(path);
  return found != hashes_.end() && found->second.contains("");
}

fs::path ownership_path(const fs::path& folder, std::string_view name) {
  return folder / fmt::format(".{}{}", name, kRecordEnding);
}

bool is_ownership_record(std::string_view file_name) {
  return file_name.starts_with('.') && file_name.ends_with(kRecordEnding);
}

bool stays_inside(const fs::path& relative) {
  return !relative.empty() && !relative.has_root_path() &&
         std::ranges::count(relative, fs::path("..")) == 0;
}

}  // namespace shadergen::tool
