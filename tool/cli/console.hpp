#pragma once

#include "publish/output_folder.hpp"

namespace shadergen::cli {

// To stdout. Throws Error if it cannot be written.
void print(std::string_view text);

// To stderr. Returns the exit status that they call for.
int show(const tool::Diagnostics& messages);
int show(const tool::BuildResult& result, bool explain);

// A line that rewrites itself on a terminal, and nothing anywhere else.
tool::Progress progress_line();

}  // namespace shadergen::cli
