// One kernel on one case of its test.
#pragma once

#include "execute/launch/catalogue.hpp"
#include "execute/launch/launcher.hpp"

namespace shadergen::tool {

struct Case {
  const BuiltKernel* kernel = nullptr;
  const TestSpec* spec = nullptr;
  size_t number = 0;  // among the op's cases, from 1
  const lang::Bindings* values = nullptr;
  uint32_t subgroup_size = 0;  // or 0 for the device's own

  // "ROWS=3 COLS=63". Of many names, it leaves out those that have one value in all cases.
  std::string values_text() const;
  // It is the same for every variant and subgroup size.
  Hash seed(uint64_t given) const;
};

// All but those that give one of the variant's parameters another value.
std::vector<Case> cases_of(const BuiltKernel& kernel, Catalogue& catalogue);

// Nothing if the case fails its `where`. The names in `overrides` take those values, wherever the
// spec sets them. `fields` are those that the caller will set in the main kernel, for `computed`.
// Throws Unsupported if the device cannot run it, and otherwise Error.
std::optional<Launch> launch_of(const Case& one, Catalogue& catalogue, const DeviceInfo& device,
                                const lang::Bindings& overrides = {},
                                const std::vector<FieldValue>& fields = {});

// The launch of the kernel that the case is compared with.
Launch reference_launch_of(const Case& one, const Launch& tested, Catalogue& catalogue,
                           const DeviceInfo& device);

}  // namespace shadergen::tool
