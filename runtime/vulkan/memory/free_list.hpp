#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>

namespace shadergen::detail {

// The unused parts of a block of memory: best fit, and neighbours are joined.
class FreeList {
 public:
  explicit FreeList(std::uint64_t size) : size_(size) { add(0, size); }

  std::optional<std::uint64_t> take(std::uint64_t size, std::uint64_t alignment);
  void give_back(std::uint64_t offset, std::uint64_t size);

  std::uint64_t size() const { return size_; }
  bool unused() const { return by_size_.contains({size_, 0}); }

 private:
  void add(std::uint64_t offset, std::uint64_t size);
  void remove(std::uint64_t offset, std::uint64_t size);

  std::uint64_t size_;
  std::map<std::uint64_t, std::uint64_t> by_offset_;
  std::set<std::pair<std::uint64_t, std::uint64_t>> by_size_;
};

}  // namespace shadergen::detail
