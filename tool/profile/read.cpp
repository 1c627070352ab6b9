#include <fmt/ranges.h>

#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "base/text.hpp"
#include "profile/profile.hpp"
#include "reflect/feature_table.hpp"

namespace shadergen::tool {
namespace {

using ProfileJson = nlohmann::json;

struct LimitRow {
  std::string_view name;
  uint32_t VkPhysicalDeviceLimits::* member;
  uint32_t least;
  uint32_t least_in_1_4;
};

// From "Required Limits" in the Vulkan specification.
#define SHADERGEN_LIMIT(name) #name, &VkPhysicalDeviceLimits::name
constexpr LimitRow kLimitRows[] = {
    {SHADERGEN_LIMIT(maxUniformBufferRange), 16384, 65536},
    {SHADERGEN_LIMIT(maxStorageBufferRange), 1 << 27, 1 << 27},
    {SHADERGEN_LIMIT(maxPushConstantsSize), 128, 256},
    {SHADERGEN_LIMIT(maxBoundDescriptorSets), 4, 7},
    {SHADERGEN_LIMIT(maxPerStageDescriptorSamplers), 16, 16},
    {SHADERGEN_LIMIT(maxPerStageDescriptorUniformBuffers), 12, 15},
    {SHADERGEN_LIMIT(maxPerStageDescriptorStorageBuffers), 4, 4},
    {SHADERGEN_LIMIT(maxPerStageDescriptorSampledImages), 16, 16},
    {SHADERGEN_LIMIT(maxPerStageDescriptorStorageImages), 4, 4},
    {SHADERGEN_LIMIT(maxPerStageResources), 128, 200},
    {SHADERGEN_LIMIT(maxComputeSharedMemorySize), 16384, 16384},
    {SHADERGEN_LIMIT(maxComputeWorkGroupInvocations), 128, 256},
    {SHADERGEN_LIMIT(maxPerStageDescriptorInputAttachments), 4, 4},
    {SHADERGEN_LIMIT(maxVertexInputAttributes), 16, 16},
    {SHADERGEN_LIMIT(maxVertexOutputComponents), 64, 64},
    {SHADERGEN_LIMIT(maxTessellationControlPerVertexInputComponents), 64, 64},
    {SHADERGEN_LIMIT(maxTessellationControlPerVertexOutputComponents), 64, 64},
    {SHADERGEN_LIMIT(maxTessellationControlPerPatchOutputComponents), 120, 120},
    {SHADERGEN_LIMIT(maxTessellationEvaluationInputComponents), 64, 64},
    {SHADERGEN_LIMIT(maxTessellationEvaluationOutputComponents), 64, 64},
    {SHADERGEN_LIMIT(maxGeometryInputComponents), 64, 64},
    {SHADERGEN_LIMIT(maxGeometryOutputComponents), 64, 64},
    {SHADERGEN_LIMIT(maxFragmentInputComponents), 64, 64},
    {SHADERGEN_LIMIT(maxFragmentOutputAttachments), 4, 4},
};
#undef SHADERGEN_LIMIT

// Properties that Vulkan requires, which vk.xml does not list.
constexpr reflection::RequiredFeature kRequiredProperties[] = {
    {"subgroupBasic", 1},
    {"shaderSignedZeroInfNanPreserveFloat16", 4},
    {"shaderSignedZeroInfNanPreserveFloat32", 4}};

// Stands among the features for VK_SHADER_STAGE_COMPUTE_BIT in requiredSubgroupSizeStages.
constexpr const char* kComputeMayRequireSize = "requiredSubgroupSizeInCompute";

// Of the numbers that are read here, one promises more the smaller it is.
uint32_t stronger(std::string_view name, uint32_t a, uint32_t b) {
  return name == "minSubgroupSize" ? std::min(a, b) : std::max(a, b);
}

uint32_t weaker(std::string_view name, uint32_t a, uint32_t b) {
  return stronger(name, a, b) == a ? b : a;
}

struct Promises {
  std::set<std::string> features;
  std::map<std::string, uint32_t, std::less<>> numbers;  // an array's go as "name[0]"

  void add(const Promises& more) {
    features.insert(more.features.begin(), more.features.end());
    for (const auto& [name, value] : more.numbers)
      numbers[name] = stronger(name, number(name, value), value);
  }
  void keep_common(const Promises& other) {
    std::erase_if(features,
                  [&](const std::string& name) { return !other.features.contains(name); });
    std::erase_if(numbers, [&](const auto& entry) { return !other.numbers.contains(entry.first); });
    for (auto& [name, value] : numbers) value = weaker(name, value, other.numbers.at(name));
  }
  uint32_t number(std::string_view name, uint32_t otherwise) const {
    const auto found = numbers.find(name);
    return found != numbers.end() ? found->second : otherwise;
  }
};

// "VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT" becomes "subgroupShuffleRelative".
std::string subgroup_feature(std::string_view flag) {
  std::string name = "subgroup";
  for (const std::string_view word : split(flag.substr(0, flag.rfind("_BIT")), "_")) {
    if (word.empty() || word == "VK" || word == "SUBGROUP" || word == "FEATURE") continue;
    (name += word[0]) += to_lower(word.substr(1));
  }
  return name;
}

const ProfileJson& member(const ProfileJson& object, const char* key) {
  static const ProfileJson nothing;
  return object.contains(key) ? object[key] : nothing;
}

// VK_SHADER_STAGE_FRAGMENT_BIT promises "subgroupShaderStageFragment".
void add_subgroup_stages(std::string_view flag, Promises& promises) {
  for (size_t bit = 0; bit < std::size(kStageNames); ++bit) {
    const std::string own = "VK_SHADER_STAGE_" + replace_all(to_upper(kStageNames[bit]), " ", "_");
    if (flag.starts_with(own + "_BIT") || flag == "VK_SHADER_STAGE_ALL" ||
        (flag == "VK_SHADER_STAGE_ALL_GRAPHICS" && Stage{1U << bit} <= Stage::fragment)) {
      promises.features.insert(subgroup_feature(own));
    }
  }
}

void add_properties(const ProfileJson& properties, Promises& promises) {
  for (const auto& [name, value] : properties.items()) {
    const ProfileJson list = value.is_array() ? value : ProfileJson::array({value});
    for (size_t i = 0; i < list.size(); ++i) {
      if (list[i].is_number_unsigned()) {
        promises.numbers[value.is_array() ? fmt::format("{}[{}]", name, i) : name] =
            static_cast<uint32_t>(std::min<uint64_t>(list[i].get<uint64_t>(), UINT32_MAX));
      } else if (list[i] == true) {
        promises.features.insert(name);
      } else if (name == "requiredSubgroupSizeStages" &&
                 (list[i] == "VK_SHADER_STAGE_COMPUTE_BIT" || list[i] == "VK_SHADER_STAGE_ALL")) {
        promises.features.insert(kComputeMayRequireSize);
      } else if (list[i].is_string() && name.ends_with("upportedOperations")) {
        promises.features.insert(subgroup_feature(list[i].get<std::string>()));
      } else if (list[i].is_string() &&
                 (name == "supportedStages" || name == "subgroupSupportedStages")) {
        add_subgroup_stages(list[i].get<std::string>(), promises);
      }
    }
  }
}

Promises promises_of(const ProfileJson& capability) {
  Promises promises;
  for (const auto& [name, version] : member(capability, "extensions").items()) {
    promises.features.insert(name);
  }
  for (const auto& [group, features] : member(capability, "features").items()) {
    const bool renamed = group == "VkPhysicalDeviceCooperativeMatrixFeaturesNV";
    for (const auto& [name, on] : features.items()) {
      if (on == true) promises.features.insert(renamed ? name + "NV" : name);
    }
  }
  for (const ProfileJson& properties : member(capability, "properties")) {
    add_properties(properties, promises);
    add_properties(member(properties, "limits"), promises);
  }
  return promises;
}

ProfileJson parse_profiles(const Source& file) {
  constexpr int kMaxDepth = 32;
  try {
    ProfileJson json = ProfileJson::parse(file.text, [&](int depth, auto, auto&) {
      if (depth > kMaxDepth)
        fail(Location{file.path}, "a profile nests at most {} deep", kMaxDepth);
      return true;
    });
    if (!member(json, "profiles").is_object() || !member(json, "capabilities").is_object()) {
      fail(Location{file.path},
           "this is no Vulkan Profiles file: it lacks 'profiles' or 'capabilities'");
    }
    return json;
  } catch (const ProfileJson::parse_error& error) {
    const std::string_view text = error.what();
    Location where = file.locate(std::min(error.byte - 1, file.text.size()));
    fail(std::move(where), "this is not JSON{}",
         text.substr(std::min(text.find(':'), text.size())));
  }
}

class ProfileReader {
 public:
  explicit ProfileReader(const SiblingFile& sibling) : sibling_(sibling) {}

  void read(const Source& file, const ProfileJson& json, const std::string& name) {
    if (!seen_.insert(name).second) return;
    if (!json.at("profiles").contains(name)) {
      const Source* other = sibling_(name + ".json");
      const ProfileJson theirs = other != nullptr ? parse_profiles(*other) : ProfileJson();
      if (!member(theirs, "profiles").contains(name)) {
        fail(Location{file.path},
             "the profile builds on '{0}', which is neither here nor in {0}.json beside it", name);
      }
      read_own(*other, theirs, name);
    } else {
      read_own(file, json, name);
    }
  }

  Promises all;

 private:
  void read_own(const Source& file, const ProfileJson& json, const std::string& name) {
    const ProfileJson& profile = json.at("profiles").at(name);
    const auto named = [&](const ProfileJson& key) {
      return promises_of(json.at("capabilities").at(key.get<std::string>()));
    };
    for (const ProfileJson& entry : member(profile, "capabilities")) {
      // A device need only have one of a list, so what counts is what all of them promise.
      Promises promises = named(entry.is_array() ? entry.at(0) : entry);
      for (const ProfileJson& alternative : entry) promises.keep_common(named(alternative));
      all.add(promises);
    }
    for (const ProfileJson& base : member(profile, "profiles")) read(file, json, base);
  }

  const SiblingFile& sibling_;
  std::set<std::string> seen_;
};

// A profile's subgroupSize is only the least that its devices have, unless it describes one device.
void add_subgroup_sizes(const Promises& promises, DeviceInfo& device) {
  const uint32_t usual =
      promises.numbers.contains("deviceID") ? promises.number("subgroupSize", 0) : 0;
  const uint32_t least = promises.number("minSubgroupSize", usual);
  const uint32_t most = promises.number("maxSubgroupSize", usual);
  const bool may_require = least != 0 && least <= most &&
                           promises.features.contains("subgroupSizeControl") &&
                           promises.features.contains(kComputeMayRequireSize);
  device.subgroup_size = usual;
  device.subgroup_size_varies = least != most;
  device.min_subgroup_size = may_require ? least : usual;
  device.max_subgroup_size = may_require ? most : usual;
  if (may_require)
    device.max_subgroups = promises.number("maxComputeWorkgroupSubgroups", UINT32_MAX);
}

DeviceInfo device_of(Promises promises, uint32_t minor) {
  using Table = std::span<const reflection::RequiredFeature>;
  for (const Table table : {Table(reflection::kRequiredFeatures), Table(kRequiredProperties)}) {
    for (const auto& [feature, since] : table) {
      if (minor >= since) promises.features.emplace(feature);
    }
  }
  // A profile may inherit a limit from one for an older version, which had a lower minimum.
  const auto limit = [&](std::string_view name, uint32_t least) {
    return std::max(promises.number(name, 0), least);
  };
  DeviceInfo device{.vulkan_version = VK_MAKE_API_VERSION(0, 1, minor, 0),
                    .features = {promises.features.begin(), promises.features.end()}};
  VkPhysicalDeviceLimits& limits = device.properties.limits;
  for (const LimitRow& row : kLimitRows) {
    limits.*row.member = limit(row.name, minor >= 4 ? row.least_in_1_4 : row.least);
  }
  for (int axis = 0; axis < 3; ++axis) {
    const uint32_t least = axis == 2 ? 64 : minor >= 4 ? 256 : 128;
    limits.maxComputeWorkGroupSize[axis] =
        limit(fmt::format("maxComputeWorkGroupSize[{}]", axis), least);
  }
  add_subgroup_sizes(promises, device);
  return device;
}

}  // namespace

DeviceInfo read_profile(const Source& file, std::string name, const SiblingFile& sibling) {
  try {
    const ProfileJson json = parse_profiles(file);
    const ProfileJson& profiles = json.at("profiles");
    if (name.empty() && profiles.size() == 1) name = profiles.begin().key();
    if (!profiles.contains(name)) {
      std::vector<std::string> names;
      for (const auto& entry : profiles.items()) names.push_back(entry.key());
      fail(Location{file.path}, "choose one of the file's profiles with --profile-name: {}",
           fmt::to_string(fmt::join(names, ", ")));
    }
    const std::string version = profiles.at(name).at("api-version");
    if (version.size() < 3 || !version.starts_with("1.") || !is_digit(version[2])) {
      fail(Location{file.path}, "'{}' is no version of Vulkan", version);
    }
    ProfileReader reader(sibling);
    reader.read(file, json, name);
    DeviceInfo device = device_of(std::move(reader.all), version[2] - '0');
    device.name = name;
    return device;
  } catch (const ProfileJson::exception& error) {
    fail(Location{file.path}, "the profile is malformed: {}", error.what());
  }
}

}  // namespace shadergen::tool
