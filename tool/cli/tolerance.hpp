#pragma once

#include <CLI/CLI.hpp>
#include <cmath>
#include <optional>

namespace shadergen::cli {

// Refuses NaN and infinity, under which every result would pass.
inline CLI::Option* add_tolerance(CLI::App& command, const std::string& name,
                                  std::optional<double>& tolerance, const std::string& help) {
  const auto take = [name, &tolerance](double value) {
    if (!std::isfinite(value) || value < 0) {
      throw CLI::ValidationError(name, "a tolerance is a finite number from 0 up");
    }
    tolerance = value;
  };
  return command.add_option_function<double>(name, take, help)->type_name("X");
}

}  // namespace shadergen::cli
