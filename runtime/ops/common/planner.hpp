// How every op gets from its problem to a dispatch.
#pragma once

#include <functional>

#include "common/chain.hpp"
#include "common/specialization.hpp"

namespace shadergen::ops {

constexpr std::uint64_t ceil_div(std::uint64_t a, std::uint64_t b) { return (a + b - 1) / b; }

constexpr std::uint64_t round_up(std::uint64_t a, std::uint64_t b) { return ceil_div(a, b) * b; }

bool may_chain(const Device& device, const Options& options);

struct Plan {
  Specialization knobs;
  Launch launch;
};

// One problem of one op, on one device.
class Planner {
 public:
  virtual ~Planner() = default;

  // Throws if the device can run nothing, or not what the options ask for.
  Plan plan(const Options& options, Slot slot = Slot::half) const;
  std::vector<KernelChoice> choices(std::size_t most, const Options& options = {},
                                    Slot slot = Slot::half) const;
  // What a plan is expected to take as a layer of a network. 0 where there is no model.
  virtual double nanoseconds(const Plan& /*plan*/, Slot /*slot*/) const { return 0; }
  // As a tuning file names it.
  Problem problem() const;
  // Null if the options' tuning has no entry that they allow.
  const KernelChoice* tuned(const Options& options) const;
  // What makes `plan` give the same again, without a search.
  TunedChoice entry_for(const Plan& plan) const;
  // All that a plan dispatches.
  virtual std::vector<Specialization> pipelines(const Plan& plan) const {
    return {plan.launch.pipeline};
  }

 protected:
  // Returns whether to go on.
  using Visit = std::function<bool(const Specialization&)>;

  Planner(const Device& device, std::string op, Scalar type);

  // Offers kernels with their knobs, best first. They need not fit the problem or the device.
  virtual void propose(const Visit& visit, const Options& options, Slot slot) const = 0;
  // Adds the problem's constants. Nothing for knobs that would not solve it.
  virtual std::optional<Launch> fit(const Specialization& knobs) const = 0;
  // The constants that tell this problem from others, as the spec's `tune` names them.
  virtual KernelChoice sizes() const = 0;
  // Why the device cannot make the weights that these knobs need, or "".
  virtual std::string why_no_weights(const Specialization& /*knobs*/) const { return ""; }
  virtual bool is_portable(const Specialization& /*knobs*/) const { return true; }

  const Device& device() const { return device_; }
  Scalar type() const { return type_; }
  // A row of workgroups, folded to fit the device. The kernels find theirs by workgroup_index.
  Groups row_of(std::uint64_t workgroups) const;
  // A chained launch has spare workgroups, so that it takes a slot of every multiprocessor.
  Launch launch_of(const Specialization& pipeline, std::uint64_t workgroups, bool chained) const;

 private:
  // As `propose`, with each chained kernel padded to the slot.
  void propose_padded(const Visit& visit, const Options& options, Slot slot) const;
  // Or says why there is none.
  std::variant<Plan, std::string> try_plan(const Specialization& knobs) const;

  const Device& device_;
  std::string op_;
  Scalar type_;
};

// The most that any knob may be, and the most for ITEMS, a thread's share of the output.
inline constexpr std::uint32_t kMostKnob = 1024;
inline constexpr std::uint32_t kMostItems = 64;
// From this many output elements on, a problem has threads to spare on any device.
inline constexpr std::uint64_t kLargeOutput = 1 << 20;

// A knob is a specialisation constant that changes only a kernel's speed. Returns its value if that
// is from 1 to `most`, and otherwise 0.
constexpr std::uint64_t knob(const Constant<std::uint32_t>& constant,
                             std::uint32_t most = kMostKnob) {
  return constant.bits <= most ? constant.bits : 0;
}

}  // namespace shadergen::ops
