#include "common/specialization.hpp"

#include <algorithm>
#include <cmath>

#include "bundled.base.hpp"
#include "bundled_tensor.base.hpp"

namespace shadergen::ops {

const KernelInfo* find_kernel(std::string_view name) {
  const KernelInfo* found = bundled::library().try_kernel(name);
  return found != nullptr ? found : bundled_tensor::library().try_kernel(name);
}

std::variant<Specialization, std::string> Specialization::of(const KernelChoice& choice) {
  const KernelInfo* kernel = find_kernel(choice.kernel);
  if (kernel == nullptr) return "this build has no such kernel";
  Specialization result(*kernel);
  for (const auto& [name, value] : choice.constants) {
    const ConstantInfo* constant = detail::find_named(kernel->constants, name);
    if (constant == nullptr) return "the kernel has no constant " + name;
    if (!(value >= 0 && value <= UINT32_MAX) || value != std::floor(value)) {
      return name + " is out of range";
    }
    result.set(constant->slot, static_cast<std::uint32_t>(value));
  }
  return result;
}

bool Specialization::is_of(const OpInfo& op) const {
  return std::ranges::any_of(op.kernels, [&](const KernelInfo& own) { return is(own); });
}

Specialization Specialization::with(std::string_view name, std::uint32_t value) const {
  Specialization result = *this;
  if (const ConstantInfo* constant = detail::find_named(kernel_->constants, name))
    result.set(constant->slot, value);
  return result;
}

std::vector<std::byte> Specialization::constants() const {
  std::array<ConstantValue, kMostConstants> values;
  for (std::size_t slot = 0; slot < values.size(); ++slot) values[slot] = at(slot);
  const std::span<const std::byte> bytes = bytes_of(values);
  return {bytes.begin(), bytes.end()};
}

KernelChoice Specialization::choice() const {
  KernelChoice named{kernel_->name.str()};
  for (const ConstantInfo& constant : kernel_->constants) {
    if (is_set_[constant.slot]) named.constants[constant.name.str()] = bits_[constant.slot];
  }
  return named;
}

}  // namespace shadergen::ops
