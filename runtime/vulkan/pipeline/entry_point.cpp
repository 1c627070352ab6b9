#include "vulkan/pipeline/entry_point.hpp"

#include <algorithm>
#include <map>

namespace shadergen::detail {
namespace {

// From the SPIR-V specification.
constexpr std::size_t kVersionWord = 1;
constexpr std::size_t kHeaderWords = 5;
constexpr std::uint32_t kSpirv14 = 0x10400;
constexpr std::uint32_t kOpEntryPoint = 15;
constexpr std::uint32_t kOpFunction = 54;
constexpr std::uint32_t kOpDecorate = 71;
constexpr std::uint32_t kDecorationBinding = 33;
constexpr std::uint32_t kDecorationDescriptorSet = 34;
constexpr std::size_t kEntryPointNameWord = 3;

std::uint32_t opcode_in(std::uint32_t word) { return word & 0xffffU; }
std::uint32_t length_in(std::uint32_t word) { return word >> 16; }

struct Decorations {
  std::uint32_t set = 0;
  std::uint32_t binding = UINT32_MAX;
};

}  // namespace

std::vector<std::uint32_t> without_unused_bindings(const KernelInfo& kernel) {
  const std::span<const std::uint32_t> module = kernel.spirv.span();
  if (module[kVersionWord] < kSpirv14 ||
      std::ranges::count(kernel.bindings.span(), Access::unused, &BindingInfo::access) == 0) {
    return {};
  }
  std::span<const std::uint32_t> entry_point;
  std::map<std::uint32_t, Decorations> by_id;
  for (auto rest = module.subspan(kHeaderWords); opcode_in(rest[0]) != kOpFunction;
       rest = rest.subspan(length_in(rest[0]))) {
    if (opcode_in(rest[0]) == kOpEntryPoint) entry_point = rest.first(length_in(rest[0]));
    if (opcode_in(rest[0]) != kOpDecorate) continue;
    if (rest[2] == kDecorationDescriptorSet) by_id[rest[1]].set = rest[3];
    if (rest[2] == kDecorationBinding) by_id[rest[1]].binding = rest[3];
  }
  const auto is_unused = [&](std::uint32_t id) {
    return std::ranges::any_of(kernel.bindings.span(), [&](const BindingInfo& binding) {
      return binding.access == Access::unused && binding.set == by_id[id].set &&
             binding.binding == by_id[id].binding;
    });
  };
  const auto listed = entry_point.subspan(kEntryPointNameWord + kernel.entry_point.size() / 4 + 1);
  std::vector<std::uint32_t> result(module.data(), listed.data());
  std::remove_copy_if(listed.begin(), listed.end(), std::back_inserter(result), is_unused);
  const auto start = static_cast<std::size_t>(entry_point.data() - module.data());
  result[start] = static_cast<std::uint32_t>(result.size() - start) << 16 | kOpEntryPoint;
  result.insert(result.end(), listed.data() + listed.size(), module.data() + module.size());
  return result;
}

}  // namespace shadergen::detail
