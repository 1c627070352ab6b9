#pragma once

#include <mutex>
#include <set>

#include "sanitize/machine/shadow.hpp"

namespace shadergen::tool::sanitize {

using Triple = std::array<uint32_t, 3>;

// The workgroups that are to run, each known by its ordinal.
class Grid {
 public:
  // A kernel whose workgroups may wait for earlier ones gets the first ones, and not a spread.
  Grid(const Dispatch& dispatch, uint64_t limit, bool from_the_start);

  uint64_t size() const { return size_; }
  bool is_whole() const { return size_ == total_; }
  Triple operator[](uint64_t ordinal) const;

 private:
  Triple counts_;
  Triple base_;
  uint64_t total_;
  uint64_t size_;
  std::vector<uint64_t> chosen_;  // empty for the first `size_`
};

// The values of a byte's flag. The caller's memory has only the first two.
inline constexpr uint8_t kDefinedByte = 0;
inline constexpr uint8_t kUnwrittenByte = 1;
inline constexpr uint8_t kCopiedByte = 2;  // of an undefined value, whose origin is kept

// The bytes that a descriptor, an address or a shared variable reaches.
struct View {
  std::byte* data = nullptr;
  uint64_t size = 0;
  uint8_t* flags = nullptr;  // null if all is defined
  Shadow* shadow = nullptr;  // null if nothing writes there
  uint64_t offset = 0;       // in the shadow and the memory
  uint64_t address = 0;
  Memory* memory = nullptr;
  const Descriptor* descriptor = nullptr;
  std::vector<Undefined>* origins = nullptr;  // of shared memory, by byte; empty until needed
  std::string_view name;
  bool robust = false;
};

// Ends an attempt that cannot give a sound and repeatable result.
struct Restart {};

// What earlier attempts have shown that the next one needs.
struct Lessons {
  bool in_order = false;  // one workgroup at a time
  std::set<const Memory*> written;
};

// A chained kernel is shown a higher count than it was given. That stands for a dispatch before it
// with so many more workgroups, which have yet to finish.
struct Chain {
  static constexpr uint32_t kEarlierWorkgroups = 1000;

  uint64_t counter = 0;  // its address
  uint32_t count = 0;
};

// One attempt at a dispatch: what its machines share.
class Launch {
 public:
  Launch(const Code& kernel, const Dispatch& work, const Options& settings, const Grid& groups,
         Lessons& lessons);

  const Code& code;
  const Dispatch& dispatch;
  const Options& options;
  const Grid& grid;
  const bool is_parallel;
  std::optional<Chain> chain;

  // Workgroups from this ordinal on need not run, as after an endless loop.
  std::atomic<uint64_t> limit;
  // Without is_parallel: what lets one workgroup wait for, and report on, another.
  ReleaseGraph releases;
  uint64_t atomic_changes = 0;
  // For each machine, the start and the ordinal of each workgroup that it has run.
  std::array<std::vector<std::pair<Record, uint64_t>>, kMaxMachines> history;

  // A view for each resource, and after them for the other elements of arrays.
  const std::vector<View>& views() const { return views_; }
  std::optional<uint32_t> element_view(uint32_t resource, uint32_t element) const;
  std::optional<View> find_address(uint64_t address);

  [[noreturn]] void restart_in_order();
  [[noreturn]] void restart_with_written(const Memory* memory);
  bool knows_written(const Memory* memory) const { return written_.contains(memory); }
  bool must_restart() const { return must_restart_; }
  void undo_writes();

 private:
  void join_chain(const ChainLink& link);
  void bind(uint32_t resource, const Descriptor& descriptor);
  View view_of(Memory* memory, uint64_t offset, uint64_t size) const;
  void add_shadows();
  Shadow* shadow_of(Memory& memory, uint32_t granule, Storage storage);
  [[noreturn]] void restart();

  Lessons& lessons_;
  std::set<const Memory*> written_;  // through addresses, as far as was known at the start
  std::vector<std::byte> push_;
  std::vector<View> views_;
  std::vector<uint32_t> resource_of_;  // by view
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> elements_;
  std::mutex mutex_;
  std::map<const Memory*, Shadow> shadows_;
  std::map<uint64_t, View> addressed_;
  bool must_restart_ = false;
};

}  // namespace shadergen::tool::sanitize
