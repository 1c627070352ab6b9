#pragma once

#include "sanitize/report/records.hpp"

namespace shadergen::tool::layer {

// Throws Error unless `shadergen sanitize` started the program.
const report::Settings& settings();

void write_records(const std::vector<report::Record>& records);

// Thrown where a dispatch cannot be followed. The summary gives the reason.
struct Skip {
  std::string reason;
};

}  // namespace shadergen::tool::layer
