#pragma once

#include <optional>

#include "cache/cache.hpp"
#include "project/workspace.hpp"

namespace shadergen::tool {

// All that a successful build read and wrote. It goes by contents, as dates can stand still or
// run backwards.
struct Receipt {
  Hash settings;
  std::vector<Snapshot> inputs;
  std::vector<Snapshot> outputs;
  std::string record;  // of ownership
  Diagnostics messages;

  static std::optional<Receipt> load(const Cache& cache, Hash key);
  void save(Cache& cache, Hash key) const;

  bool inputs_hold(unsigned jobs) const;
  bool outputs_hold(unsigned jobs) const;
};

}  // namespace shadergen::tool
