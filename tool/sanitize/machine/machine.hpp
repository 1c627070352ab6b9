#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <set>
#include <tuple>

#include "base/hash.hpp"
#include "sanitize/machine/launch.hpp"
#include "sanitize/machine/texels.hpp"

namespace shadergen::tool::sanitize {

template <typename T>
struct FromWorkgroup {
  uint64_t ordinal = 0;
  T what;
};

// The blocks between a branch and the place where its ways meet, if they only compute.
struct Selection {
  uint32_t merge = 0;
  std::set<Reg> variables;  // that they may write
};

// Runs one workgroup after another, each with all its lanes in step. Lanes that part ways wait at
// their blocks, and the lowest block that has any runs next, which makes them meet again at every
// merge block. Each file of this folder has one family of members.
class Machine {
 public:
  enum class Status : uint8_t { finished, waiting, stopped };

  Machine(Launch& launch, uint32_t number);

  void start(uint64_t ordinal);
  // `waiting` if every lane is polling memory that only another workgroup can change.
  Status resume();

  // In the order in which they were found, and at most one for each place.
  std::vector<FromWorkgroup<Finding>> findings;
  std::optional<FromWorkgroup<Remark>> first_non_finite;

 private:
  using ChannelMarks = std::array<Undefined, 4>;
  enum class Wait : uint8_t { turn, change, others };

  // Lanes that are about to enter a block.
  struct Pending {
    uint32_t block = 0;
    uint32_t site = 0;  // of the branch that sent them there
    Wait wait = Wait::turn;
  };

  // A lane that is in a selection, on an undefined condition.
  struct Doubt {
    const Selection* selection = nullptr;
    uint32_t lane = 0;
    Undefined cause;
  };

  struct SharedMemory {
    std::vector<std::byte> bytes;
    std::vector<uint8_t> flags;
    std::vector<Undefined> origins;
    std::optional<Shadow> shadow;
    uint8_t initial_flag = kUnwrittenByte;
  };

  // How far a workgroup of a chained kernel has come.
  struct ChainProgress {
    struct Lane {
      uint32_t polls = 0;
      bool is_past_wait = false;
      Record latest = 0;  // of its accesses to what passes between the dispatches
    };
    // A lane's reads of the counter, with no other access to a buffer between them.
    struct Spin {
      uint32_t lane = 0;
      uint32_t seen = 0;
      Hash round{};  // of the values that it has moved to variables since the last
      Hash last_round{};
      uint32_t repeats = 0;  // of rounds that were the same
    };
    std::vector<Lane> lanes;
    std::optional<Spin> spin;
    std::vector<Record> waits;       // the reads of the counter that found it high enough
    std::optional<uint32_t> signal;  // the site that added to it
  };

  // The lanes of an access that are in bounds, in runs that share a view.
  struct Batch {
    uint32_t view = 0;
    std::span<const uint16_t> lanes;
    std::span<const uint64_t> offsets;
  };

  Register& result(const Step& step, size_t i = 0) {
    return regs_[code_.registers[step.first + i]];
  }
  Register& operand(const Step& step, size_t i) { return result(step, step.results + i); }
  Undefined made_by(const Step& step, uint32_t lane, uint64_t bits, uint64_t detail = 0,
                    uint32_t view = 0) const {
    return {bits, detail, spirv::word(&step - code_.steps.data()), view, lane};
  }

  // control.cpp
  void execute(const Step& step);
  void activate();
  void defer(uint32_t block, LaneList& lanes, uint32_t site, Wait wait = Wait::turn);
  bool take_next();
  bool is_needed_elsewhere(Reg variable) const;
  uint32_t branch(const Step& step, const Block& block);
  bool is_idle();
  bool waits_for_others(const Step& first);
  void barrier(const Step& step);

  // selections.cpp
  void branch_on_undefined(const Step& step, const Register& condition);
  void end_selections();

  // values.cpp
  void compute(const Step& step);
  void compute_undefined(const Step& step, const Operation& operation);
  void poison(const Step& step);
  void check(const Step& step);
  void write_variable(Reg variable, Register& source);
  void move(const Step& step);
  void read_variable(const Step& step, Register& target, const Register& variable);
  void assign(const Step& step);
  bool local_offsets(const Step& step, const Access& access);
  void load_local(const Step& step);
  void store_local(const Step& step);
  void trace(const Step& step);

  // locate.cpp
  std::optional<uint64_t> add_indices(const Step& step, const Access& access,
                                      std::span<const uint16_t> lanes);
  bool is_outside(const Step& step, const Access& access, uint32_t lane);
  std::optional<uint32_t> view_at(uint64_t address);
  bool locate(const Step& step, const Access& access, std::span<const uint16_t> lanes);
  void locate_each(const Step& step, const Access& access, std::span<const uint16_t> lanes);
  void descriptor(const Step& step);
  void array_length(const Step& step);

  // access.cpp
  void load(const Step& step);
  void load_component(const Step& step, const Batch& batch, Extent part, Register& made);
  void store_lanes(const Step& step, const Batch& batch, size_t begin, size_t end);
  bool changes_nothing(const Step& step, const Batch& batch, size_t i, uint64_t granule);
  void store(const Step& step);
  void atomic(const Step& step);
  bool update(const Step& step, const Batch& batch);
  void update_undefined(const Step& step, uint32_t view, uint32_t lane, uint64_t offset,
                        bool writes);
  Undefined undefined_in(const Step& step, uint32_t view, uint32_t lane, uint64_t offset,
                         uint32_t bytes, uint64_t start) const;
  void set_flags(const Step& step, uint32_t view, uint32_t lane, uint64_t offset, uint32_t bytes,
                 const Undefined& value);

  // chain.cpp
  bool is_counter(const Step& step, const Batch& batch) const;
  bool is_past_wait(uint32_t lane);
  void report_incoherent(const Step& step, const Batch& batch);
  void follow_chain(const Step& step, const Batch& batch, std::span<const uint16_t> lanes);
  void chained_atomic(const Step& step, const Batch& one, uint32_t before, uint32_t after);
  void poll_counter(const Step& step, uint32_t lane, uint32_t value);
  void spin_moves(const Register& value);
  void follow_spin(const Step& step, uint32_t lane, uint32_t seen);
  void signal(const Step& step, uint32_t lane, const void* counter, uint32_t added);
  void end_chained_workgroup();

  // images.cpp
  std::optional<uint64_t> find_texel(const Step& step, uint32_t lane);
  Undefined outside_image(const Step& step, uint32_t lane);
  void report_outside_image(const Step& step, uint32_t lane);
  void begin_image_step(const Step& step, uint32_t coordinates);
  Channels read_texel(const Step& step, uint32_t accessor, uint32_t view, uint32_t lane,
                      uint64_t texel, ChannelMarks& undefined);
  void set_channels(const Step& step, uint32_t lane, const Channels& channels,
                    const ChannelMarks& undefined);
  void image_size(const Step& step);
  void image_read(const Step& step);
  void image_write(const Step& step);
  void image_texel(const Step& step);
  void image_sample(const Step& step);
  Channels sample_level(const Step& step, uint32_t lane, uint32_t level, bool linear,
                        ChannelMarks& undefined);

  // subgroups.cpp
  void shuffle(const Step& step);
  void reduce(const Step& step);
  void whole_subgroup(const Step& step);
  void multiply_add(const Step& step);
  template <typename T>
  void multiply_subgroup(const Step& step, uint32_t first_lane);
  void mark_product(const Step& step, uint32_t first_lane);

  // report.cpp
  void report(Kind kind, uint32_t site, std::optional<uint32_t> other_site,
              const std::function<void(Finding&)>& describe);
  std::string who(uint32_t lane) const { return who(lane, ordinal_); }
  std::string who(uint32_t lane, uint64_t ordinal) const;
  std::string target_text(const Step& step, uint32_t lane);
  std::string origin_text(const Undefined& undefined) const;
  Kind kind_of(const Undefined& undefined) const;
  static std::string_view verb_of(Use use);
  static std::string memory_text(const View& view);
  void require_defined(const Step& step, const Register& reg, std::string_view use) {
    if (reg.taint != Taint::none) report_uses(step, reg, use);
  }
  void report_uses(const Step& step, const Register& reg, std::string_view use);
  void report_use(const Step& step, const Undefined& undefined, std::string_view use,
                  std::optional<uint32_t> lane = {});
  void report_access(const Step& step, uint32_t lane, Kind kind,
                     const std::function<std::string()>& reason);
  void report_race(const Step& step, uint32_t accessor, uint32_t lane, const View& view,
                   Record other, bool same_value);
  void report_divergence(const Step& step);
  void report_endless(const Step& step);

  Launch& launch_;
  const Code& code_;
  const uint32_t number_;
  const std::span<const Operation> operations_ = operations();
  Registers regs_;
  ReleaseGraph own_releases_;
  Ordering ordering_;
  std::deque<SharedMemory> shared_;
  std::vector<View> views_;  // those of the launch, one that is empty, and then addresses
  uint32_t no_view_ = 0;
  uint32_t last_addressed_ = 0;

  uint64_t ordinal_ = 0;
  uint64_t iterations_ = 0;
  LaneList all_lanes_;
  Active active_;
  uint32_t block_ = 0;
  std::vector<Pending> pending_;                                 // by falling block
  std::vector<LaneList> waiting_;                                // by block
  std::optional<std::pair<uint32_t, uint32_t>> first_to_leave_;  // a lane and a site
  std::map<uint32_t, std::optional<Selection>> selections_;      // by the block that branches
  std::vector<Doubt> doubts_;
  ChainProgress chain_;

  // To tell a loop that waits from one that works.
  uint64_t own_changes_ = 0;
  uint64_t& changes_;
  uint64_t changes_seen_ = 0;
  uint32_t idle_iterations_ = 0;
  bool has_polled_ = false;
  bool has_waited_ = false;

  // Scratch space.
  LaneList other_lanes_;
  LaneList merged_lanes_;
  LaneList placed_lanes_;
  std::vector<uint64_t> offsets_;
  std::vector<Batch> batches_;
  std::vector<uint32_t> elements_;

  std::set<std::tuple<Kind, uint32_t, uint32_t>> reported_;
};

}  // namespace shadergen::tool::sanitize
