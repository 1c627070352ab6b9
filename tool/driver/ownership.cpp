#include "driver/ownership.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace shadergen::tool {
namespace {

constexpr std::string_view kListEnding = ".shadergen";
constexpr std::string_view kListBanner = "// The files that shadergen wrote here, and may remove.";

}  // namespace

fs::path ownership_path(const fs::path& folder, std::string_view name) {
  return folder / fmt::format(".{}{}", name, kListEnding);
}

bool is_ownership_list(std::string_view file_name) {
  return file_name.starts_with('.') && file_name.ends_with(kListEnding);
}

bool stays_inside(const fs::path& relative) {
  return !relative.empty() && !relative.has_root_path() &&
         std::ranges::count(relative, fs::path("..")) == 0;
}

OwnedFiles read_ownership(const fs::path& list) {
  OwnedFiles files;
  const std::string text = try_read_file(list).value_or("");
  for (const std::string_view line : split(text, "\n")) {
    const std::string_view path = trim_right(line, "\r");
    if (stays_inside(path)) files.emplace_hint(files.end(), path);
  }
  return files;
}

std::string ownership_text(const OwnedFiles& files) {
  return fmt::format("{}\n{}\n", kListBanner, fmt::join(files, "\n"));
}

}  // namespace shadergen::tool
