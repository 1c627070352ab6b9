#pragma once

#include <set>
#include <string>

#include "base/files.hpp"

// Each build lists the files that it wrote in DIR/.NAME.shadergen, so that the next one removes
// only its own, and so that no build takes them for input.
namespace shadergen::tool {

using OwnedFiles = std::set<std::string>;

fs::path ownership_path(const fs::path& folder, std::string_view name);
bool is_ownership_list(std::string_view file_name);

// Leaves out any line that leads out of the folder.
OwnedFiles read_ownership(const fs::path& list);
std::string ownership_text(const OwnedFiles& files);

bool stays_inside(const fs::path& relative);

}  // namespace shadergen::tool
