#include "shadergen/device_info.hpp"

#include <algorithm>

#include "format/fault.hpp"
#include "format/feature_table.hpp"
#include "format/support.hpp"

namespace shadergen {

void detail::check_feature_name(std::string_view name) {
  static const std::vector<std::string_view> known = known_features();
  if (!std::ranges::binary_search(known, name)) {
    fail({"the runtime knows no device feature '", name, "'"});
  }
}

std::vector<std::string_view> known_features() {
  std::vector<std::string_view> names(std::begin(detail::kSubgroupFeatures),
                                      std::end(detail::kSubgroupFeatures));
  names.insert(names.end(), std::begin(detail::kFloatControls), std::end(detail::kFloatControls));
  for (const detail::FeatureGroup& group : detail::kFeatureGroups) {
    if (group.members.empty()) names.emplace_back(group.extension);
    for (const detail::FeatureMember& member : group.members) names.push_back(member.name);
  }
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

bool DeviceInfo::has(std::string_view feature) const {
  if (std::binary_search(features.begin(), features.end(), feature)) return true;
  detail::check_feature_name(feature);
  return false;
}

Groups DeviceInfo::folded(std::uint64_t workgroups) const {
  if (workgroups == 0) return Groups(0);
  const std::uint64_t rows = (workgroups - 1) / limits().maxComputeWorkGroupCount[0] + 1;
  return Groups((workgroups - 1) / rows + 1, rows);
}

}  // namespace shadergen
