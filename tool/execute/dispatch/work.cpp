#include "execute/dispatch/work.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace shadergen::tool {

double bytes_moved_by(const Dispatch& dispatch) {
  std::set<std::pair<const BoundArray*, Access>> passes;
  for (const auto& [index, descriptors] : dispatch.descriptors) {
    const Access access = dispatch.info().bindings[index].access;
    for (const Descriptor& descriptor : descriptors) {
      if (!descriptor.array) continue;
      if (access == Access::read || access == Access::read_write)
        passes.emplace(descriptor.array.get(), Access::read);
      if (writes(access)) passes.emplace(descriptor.array.get(), Access::write);
    }
  }
  // Nothing says which way these go.
  for (const auto& [name, array] : dispatch.addresses) passes.emplace(array.get(), Access::read);
  double bytes = 0;
  for (const auto& [array, access] : passes)
    bytes += static_cast<double>(array->initial.bytes.size());
  return bytes;
}

std::string rate_text(double rate) {
  if (rate == 0 || !std::isfinite(rate)) return "-";
  return fmt::format("{:.{}f}", rate,
                     std::max(2 - static_cast<int>(std::floor(std::log10(rate))), 0));
}

}  // namespace shadergen::tool
