// How every op gets from its problem to a dispatch.
#pragma once

#include <functional>
#include <variant>

#include "shadergen/named_arguments.hpp"
#include "shadergen/ops.hpp"

namespace shadergen::ops {

using Constants = std::map<std::string, double>;

constexpr std::uint64_t ceil_div(std::uint64_t a, std::uint64_t b) { return (a + b - 1) / b; }

constexpr std::uint64_t round_up(std::uint64_t a, std::uint64_t b) { return ceil_div(a, b) * b; }

struct Launch {
  KernelChoice choice;
  Constants shape;
  Groups groups{0};

  // With the constants set: those of the choice and the shape that the kernel has.
  NamedArguments arguments() const;
};

// One problem of one op, on one device.
class Planner {
 public:
  virtual ~Planner() = default;

  // Throws if the device can run nothing, or not what the options ask for.
  Launch plan(const Options& options) const;
  std::vector<KernelChoice> choices(std::size_t most) const;

 protected:
  // Returns whether to go on.
  using Visit = std::function<bool(const KernelChoice&)>;

  Planner(const Device& device, std::string op, Scalar type, Constants shape);

  // Offers choices, best first. They need not fit the problem or the device.
  virtual void propose(const Visit& visit, bool portable) const = 0;
  // Nothing for a choice that would not solve this problem.
  virtual std::optional<Groups> grid(const KernelChoice& choice) const = 0;
  virtual bool is_portable(const KernelChoice& /*choice*/) const { return true; }

  const Device& device() const { return device_; }
  // The name of an op's variant for this planner's type.
  std::string typed(std::string_view op) const;
  // A row of workgroups, folded to fit the device. The kernels find theirs by workgroup_index.
  Groups row_of(std::uint64_t workgroups) const;
  // Makes the launch for a choice, or says why there is none.
  std::variant<Launch, std::string> try_plan(const KernelChoice& choice) const;

 private:
  const Device& device_;
  std::string op_;
  Scalar type_;
  Constants shape_;
};

// The most that any knob may be, and the most for ITEMS, a thread's share of the output.
inline constexpr std::uint32_t kMostKnob = 1024;
inline constexpr std::uint32_t kMostItems = 64;
// From this many output elements on, a problem has threads to spare on any device.
inline constexpr std::uint64_t kLargeOutput = 1 << 20;

// A knob is a specialisation constant that changes only a kernel's speed. Returns its value in the
// choice if that is a whole number from 1 to `most`, and otherwise 0.
std::uint32_t knob(const KernelChoice& choice, const std::string& name,
                   std::uint32_t most = kMostKnob);

}  // namespace shadergen::ops
