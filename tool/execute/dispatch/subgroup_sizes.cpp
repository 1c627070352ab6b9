#include "execute/dispatch/subgroup_sizes.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "base/text.hpp"
#include "execute/arrays/numbers.hpp"
#include "sanitize/sanitize.hpp"

namespace shadergen::tool {

SubgroupChoice parse_subgroup_choice(std::string_view text) {
  if (text.empty() || text == "all") return {.all = true};
  SubgroupChoice choice;
  for (const std::string_view piece : split(text, ",")) {
    const uint32_t size = number_as<uint32_t>(trim(piece)).value_or(0);
    if (!std::has_single_bit(size) || size > sanitize::kMaxSubgroupSize) {
      fail(Location{}, "'{}' should be 'all', or powers of two up to {}, such as 16,32", text,
           sanitize::kMaxSubgroupSize);
    }
    if (std::ranges::count(choice.sizes, size) == 0) choice.sizes.push_back(size);
  }
  return choice;
}

std::vector<uint32_t> subgroup_sizes(const SubgroupChoice& choice, const LibraryKernel& kernel,
                                     const DeviceInfo& device, bool sanitized) {
  if (kernel.subgroup_size != 0) return {0};
  if (sanitized && choice.sizes.size() != 1 &&
      !sanitize::depends_on_subgroup_size(kernel.module->spirv)) {
    return {choice.sizes.empty() ? 0 : choice.sizes[0]};
  }
  if (!choice.sizes.empty()) return choice.sizes;
  if (!choice.all) return sanitized ? std::vector<uint32_t>{32, 4, 16, 64, 128} : std::vector{0U};
  std::vector<uint32_t> sizes;
  for (uint32_t size = device.min_subgroup_size; size <= device.max_subgroup_size; size *= 2)
    sizes.push_back(size);
  return sizes;
}

Note assumes_size_note(const std::vector<uint32_t>& right_at) {
  return {.text = fmt::format("it is right with subgroups of {}, so the kernel assumes a subgroup "
                              "size; to require one, give it the parameter SUBGROUP_SIZE",
                              fmt::join(right_at, " and "))};
}

}  // namespace shadergen::tool
