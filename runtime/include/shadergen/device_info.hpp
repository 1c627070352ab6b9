// What a device can do, and whether a kernel fits it. Nothing here opens a device.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstring>
#include <string>
#include <vector>

#include "arguments.hpp"
#include "dispatch_size.hpp"

namespace shadergen {

// The request is valid, but past this device's limits or formats.
class Unsupported : public Error {
 public:
  using Error::Error;
};

// A cooperative multiply-add that a device has: (m x k) * (k x n) + (m x n), in a subgroup.
struct MatrixShape {
  std::uint32_t m, n, k;
  Scalar a, b, c, result;

  friend bool operator==(const MatrixShape&, const MatrixShape&) = default;
};

struct DeviceInfo {
  std::uint32_t index = 0;  // in the loader's order
  std::string name;
  std::string driver;
  VkPhysicalDeviceProperties properties{};  // with the limits
  std::uint32_t vulkan_version = 0;         // that the device and the instance both have
  std::uint64_t memory_bytes = 0;           // of the largest device-local heap
  std::uint64_t max_allocation_bytes = 0;   // of one buffer or image
  std::uint32_t subgroup_size = 0;
  std::uint32_t min_subgroup_size = 0;  // that a kernel may ask for
  std::uint32_t max_subgroup_size = 0;
  std::uint32_t max_subgroups = 0;    // in a workgroup of such a kernel; 0 if none may ask
  std::uint32_t compute_units = 0;    // multiprocessors, where the driver tells; otherwise 0
  std::vector<std::string> features;  // that kernels may use; sorted
  std::vector<MatrixShape> matrix_shapes;
  std::string turned_down;  // why the runtime would not pick it; empty for the one that it would
  bool subgroup_size_varies = false;  // the driver has several, whether or not a kernel may ask
  bool has_timestamps = false;        // on the runtime's queue
  bool chains_dispatches = false;     // otherwise a chained dispatch has a barrier before it

  const VkPhysicalDeviceLimits& limits() const { return properties.limits; }
  // By Vulkan's name, such as "shaderFloat16". Throws for one that the runtime does not know.
  bool has(std::string_view feature) const;
  // Whether a kernel built for that version of Vulkan runs at a subgroup size known beforehand.
  bool fixes_subgroup_size(std::uint32_t kernel_version) const {
    return !subgroup_size_varies || max_subgroups != 0 || kernel_version < VK_API_VERSION_1_3;
  }
  // At least that many workgroups, in as few rows along y as the limit along x allows. The kernel
  // finds its own as y * gl_NumWorkGroups.x + x, and does nothing in those past the last.
  Groups folded(std::uint64_t workgroups) const;
};

// The features that the runtime can enable, by Vulkan's names; sorted.
std::vector<std::string_view> known_features();

// With these values for its specialisation constants, which are as in Call.
std::array<std::uint64_t, 3> workgroup_size(Kernel kernel,
                                            std::span<const std::byte> constants = {});

// As Device::why_unsupported, for a device that need not be present.
std::string why_unsupported(const DeviceInfo& device, Kernel kernel,
                            std::span<const std::byte> constants = {});

// The same for a shader of any stage, in a pipeline that the caller makes. `device.features` must
// list the graphics features too, which those of a Device do not.
std::string why_incompatible(const DeviceInfo& device, Kernel kernel,
                             std::span<const std::byte> constants = {});

namespace detail {

// `given` is as in Call.
inline ConstantValue given_value(const ConstantInfo& constant, std::span<const std::byte> given) {
  ConstantValue value;
  const std::size_t offset = constant.slot * sizeof(value);
  if (offset + sizeof(value) <= given.size()) std::memcpy(&value, &given[offset], sizeof(value));
  return value;
}

inline std::uint64_t bits_of(const ConstantInfo& constant, std::span<const std::byte> given) {
  const ConstantValue value = given_value(constant, given);
  return value.is_set != 0 ? value.bits : constant.default_bits;
}

// The push constant of that name, or null unless it is an integer of 8 bytes.
const FieldInfo* chain_counter_of(const KernelInfo& kernel);

struct ChainOffsets {
  std::uint32_t counter, count;
};

// Of a chained kernel's two push constants. Throws Error unless it has both, and no bindings.
ChainOffsets chain_offsets(const KernelInfo& kernel);

}  // namespace detail
}  // namespace shadergen
