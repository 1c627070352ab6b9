#pragma once

#include <mutex>
#include <optional>
#include <unordered_map>

namespace shadergen::tool {

// Computes each key's value once, whichever threads ask. A computation that throws leaves no value.
template <typename Key, typename Value>
class Memo {
 public:
  template <typename Compute>
  const Value& get(const Key& key, const Compute& compute) {
    Slot* slot = nullptr;
    {
      const std::lock_guard lock(mutex_);
      slot = &slots_[key];
    }
    const std::lock_guard lock(slot->mutex);
    if (!slot->value) slot->value.emplace(compute());
    return *slot->value;
  }

  // Only while no thread is in `get`.
  template <typename Visit>
  void for_each(const Visit& visit) const {
    for (const auto& [key, slot] : slots_) {
      if (slot.value) visit(key, *slot.value);
    }
  }

 private:
  struct Slot {
    std::mutex mutex;
    std::optional<Value> value;
  };

  std::mutex mutex_;
  std::unordered_map<Key, Slot> slots_;
};

}  // namespace shadergen::tool
