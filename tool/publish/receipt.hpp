#pragma once

#include <optional>

#include "cache/store.hpp"
#include "project/workspace.hpp"

namespace shadergen::tool {

// All that a successful build read and wrote. It goes by contents, as dates can stand still or
// run backwards.
struct Receipt {
  Hash settings;
  std::vector<Observation> inputs;
  std::vector<Observation> outputs;
  std::string record;  // of ownership
  Diagnostics messages;

  static std::optional<Receipt> load(const Store& cache, Hash key);
  void save(Store& cache, Hash key) const;

  bool inputs_hold(unsigned jobs) const;
  bool outputs_hold(unsigned jobs) const;
};

}  // namespace shadergen::tool
