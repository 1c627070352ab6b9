// Recording work, submitting it and waiting for it.
#pragma once

#include "dispatch_size.hpp"
#include "resources.hpp"
#include "trace.hpp"

namespace shadergen {

class NamedArguments;

namespace detail {
struct PrerequisiteState;
class Queue;
class Recording;
class SubmissionState;
}  // namespace detail

// Three uint32_t counts of workgroups, read on the device.
struct Indirect {
  BufferRange counts;
};

struct Grid {
  enum class Unit { threads, groups, indirect };

  Grid(const Threads& threads) : unit(Unit::threads), count(threads) {}
  Grid(const Groups& groups) : unit(Unit::groups), count(groups) {}
  Grid(const Indirect& from) : unit(Unit::indirect), count(1), counts(from.counts) {}

  Unit unit;
  detail::Count3 count;
  BufferRange counts;
};

// All the buffers that a dispatch reaches by their addresses. One under `writes` may be read too.
struct Addressed {
  std::vector<BufferRange> reads{};
  std::vector<BufferRange> writes{};
  // The kernel waits on a counter for the chained dispatches before it, and so needs no barrier
  // after them. The runtime sets its push constants chain_counter and chain_count; see
  // docs/chaining.md.
  bool chained = false;
};

struct RecordOptions {
  // Times each command, for Submission::trace. The commands then run strictly one after another.
  bool trace = false;
};

struct Timestamp {
  std::uint32_t index = 0;
};

// Work that the device has been given. Dropping it neither waits nor cancels.
class Submission {
 public:
  void wait() const;
  bool done() const;
  // Waits, and gives the device's time between two timestamps in the recording's latest run.
  double seconds(Timestamp from, Timestamp to) const;
  // Waits, and gives the time of each command and label in that run. See RecordOptions::trace.
  Trace trace() const;

 private:
  friend class Commands;
  explicit Submission(std::shared_ptr<detail::SubmissionState> submission)
      : state_(std::move(submission)) {}

  std::shared_ptr<detail::SubmissionState> state_;
};

// Stands for a recording whose results other recordings need, without keeping it alive.
class Prerequisite {
 private:
  friend class Commands;
  explicit Prerequisite(std::shared_ptr<const detail::PrerequisiteState> state)
      : state_(std::move(state)) {}

  std::shared_ptr<const detail::PrerequisiteState> state_;
};

// A recording. Its commands take effect in order: a barrier goes wherever one touches what an
// earlier one wrote, or writes what an earlier one read, and nowhere else. A command that throws
// has no effect. One thread uses it at a time; several threads may each have their own.
class Commands {
 public:
  Commands(Commands&&) = default;
  Commands& operator=(Commands&&) = default;

  template <ComputeArguments A>
  Commands& dispatch(const TypedKernel<A>& kernel, const std::type_identity_t<A>& arguments,
                     const Grid& grid) {
    return dispatch_typed(kernel, arguments, grid, nullptr);
  }
  Commands& dispatch(const NamedArguments& arguments, const Grid& grid);
  // For a kernel that follows addresses. It then gets only the barriers that those buffers and its
  // bindings need, and the recording keeps them alive.
  template <ComputeArguments A>
  Commands& dispatch(const TypedKernel<A>& kernel, const std::type_identity_t<A>& arguments,
                     const Grid& grid, const Addressed& addressed) {
    return dispatch_typed(kernel, arguments, grid, &addressed);
  }
  Commands& dispatch(const NamedArguments& arguments, const Grid& grid, const Addressed& addressed);
  Commands& dispatch_call(Kernel kernel, const Call& call, const Grid& grid,
                          const Addressed* addressed = nullptr);

  // Both sides must be of one size.
  Commands& copy(const BufferRange& from, const BufferRange& to);
  Commands& copy(const BufferRange& from, const ImageView& to);
  Commands& copy(const ImageView& from, const BufferRange& to);
  // The range must start and end at multiples of four bytes, or end with its buffer.
  Commands& fill(const BufferRange& range, std::uint32_t word = 0);

  // Keeps alive a buffer that kernels reach only by its address. Without an Addressed, such kernels
  // get a barrier on either side, as nobody can tell what they touch.
  Commands& keep(const BufferRange& buffer);
  // For hazards that the runtime cannot see. It leaves images in their own layouts.
  Commands& barrier();
  // Taken once all earlier commands have finished.
  Timestamp timestamp();
  // Names the commands in between, for a trace and for a graphics debugger. Labels nest, and
  // `submit` ends those that are still open.
  Commands& begin_label(const std::string& name);
  Commands& end_label();

  // `what` names this recording in the error, as in "the recording that fills the table".
  Prerequisite as_prerequisite(std::string what);
  // Makes `submit` throw, and do nothing, for as long as that other recording is not submitted.
  Commands& require(const Prerequisite& earlier);

  // Ends the recording. It may be submitted again, which first waits for its previous run.
  // Submissions take effect in order, and their results are visible to the host after `wait`.
  Submission submit();

  // How many barriers the commands have needed.
  std::size_t barrier_count() const;
  // For commands of your own; call `barrier` on either side of them.
  VkCommandBuffer handle();

 private:
  friend class Device;
  explicit Commands(std::shared_ptr<detail::Recording> recording)
      : recording_(std::move(recording)) {}

  template <typename A>
  Commands& dispatch_typed(Kernel kernel, const A& arguments, const Grid& grid,
                           const Addressed* addressed) {
    arguments.pass([&](std::initializer_list<Resource> resources, std::span<const std::byte> push,
                       std::span<const std::byte> constants) {
      dispatch_call(kernel, {{resources.begin(), resources.size()}, push, constants}, grid,
                    addressed);
    });
    return *this;
  }

  std::shared_ptr<detail::Recording> recording_;
};

}  // namespace shadergen
