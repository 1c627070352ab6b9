// A kernel with values for some of its constants, between the typed `Spec` of its generated header
// and the names of a KernelChoice.
#pragma once

#include <bitset>
#include <variant>

#include "shadergen/ops.hpp"

namespace shadergen::ops {

template <typename Arguments>
using SpecOf = decltype(Arguments::spec);

// It is small and has no heap memory, as conv2d rates thousands.
class Specialization {
 public:
  explicit Specialization(Kernel kernel) : kernel_(&kernel.info()) {}
  template <typename Arguments>
  Specialization(const TypedKernel<Arguments>& kernel, const SpecOf<Arguments>& spec)
      : Specialization(Specialization(kernel.info()).with(spec)) {}
  // Or why there is none.
  static std::variant<Specialization, std::string> of(const KernelChoice& choice);

  const KernelInfo& kernel() const { return *kernel_; }
  bool is(Kernel other) const { return kernel_ == &other.info(); }
  bool is_of(const OpInfo& op) const;

  // `Spec` must be that of the kernel's op.
  template <typename Spec>
  Spec spec() const {
    Values<Spec> values;
    for (std::size_t slot = 0; slot < values.size(); ++slot) values[slot] = at(slot);
    return std::bit_cast<Spec>(values);
  }
  // The same kernel with other values.
  template <typename Spec>
  Specialization with(const Spec& spec) const {
    static_assert(sizeof(Spec) <= kMostConstants * sizeof(ConstantValue));
    const auto values = std::bit_cast<Values<Spec>>(spec);
    Specialization result(*kernel_);
    for (std::size_t slot = 0; slot < values.size(); ++slot) {
      if (values[slot].is_set != 0) result.set(slot, static_cast<std::uint32_t>(values[slot].bits));
    }
    return result;
  }
  // The same with one more value, if the kernel has that constant.
  Specialization with(std::string_view name, std::uint32_t value) const;
  // As Call::constants.
  std::vector<std::byte> constants() const;
  KernelChoice choice() const;

  friend bool operator==(const Specialization&, const Specialization&) = default;

 private:
  static constexpr std::size_t kMostConstants = 40;
  template <typename Spec>
  using Values = std::array<ConstantValue, sizeof(Spec) / sizeof(ConstantValue)>;

  ConstantValue at(std::size_t slot) const { return {bits_[slot], is_set_[slot] ? 1U : 0U}; }
  void set(std::size_t slot, std::uint32_t bits) {
    bits_[slot] = bits;
    is_set_[slot] = true;
  }

  const KernelInfo* kernel_;
  std::array<std::uint32_t, kMostConstants> bits_{};
  std::bitset<kMostConstants> is_set_;
};

// All of a dispatch but its tensors.
struct Launch {
  Specialization pipeline;
  Groups groups;
  bool chained = false;

  // `Arguments` must be that of the kernel's op. An Addressed may follow them.
  template <typename Arguments>
  void record(Commands& commands, Arguments arguments, const auto&... addressed) const {
    arguments.spec = pipeline.spec<SpecOf<Arguments>>();
    commands.dispatch(TypedKernel<Arguments>(pipeline.kernel()), arguments, groups, addressed...);
  }
};

// Where a kernel of an op stands on the op's axes.
template <typename Choice, std::size_t N>
const Choice& choice_of(const Listed<Choice> (&variants)[N], const OpInfo& op,
                        const Specialization& knobs) {
  return variants[&knobs.kernel() - op.kernels.data()].choice;
}

// The value of an op's axis DTYPE.
template <typename Dtype>
Dtype dtype_of(Scalar type) {
  return type == Scalar::f16 ? Dtype::half : Dtype::float_;
}

}  // namespace shadergen::ops
