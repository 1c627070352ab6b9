#pragma once

#include <gmock/gmock.h>

#include <cstring>
#include <deque>

#include "sanitize/sanitize.hpp"

namespace shadergen::tool::sanitize {

// With debug lines. GLSL gets its version and many extensions, and line 1 is `text`'s first.
Words glsl_module(std::string_view text);
Words wgsl_module(std::string_view text);

// A kernel with its memory. Each resource takes the next binding.
class Trial {
 public:
  explicit Trial(Words module) : module_(std::move(module)) {}

  Specialization specialization;
  Dispatch dispatch;
  Options options;
  Result result;

  template <typename T = uint32_t>
  Trial& input(const std::vector<T>& values) {
    add_memory(values.size() * sizeof(T));
    std::memcpy(bytes_.back().data(), values.data(), bytes_.back().size());
    return *this;
  }
  Trial& zeros(size_t words) { return input(std::vector<uint32_t>(words)); }
  Trial& output(size_t words);
  // Makes the last resource an image.
  Trial& as_image(const Image& image, std::optional<Sampler> sampler = {});
  Trial& groups(uint32_t count);
  Trial& subgroups_of(uint32_t size);

  // Each finding as "LINE: KIND: text", with " [LINE: text]" for each note.
  std::vector<std::string> run();
  // Each as "LINE: KIND".
  std::vector<std::string> places();

  Memory& memory(size_t binding) { return memories_.at(binding); }
  template <typename T = uint32_t>
  std::vector<T> values(size_t binding) const {
    std::vector<T> all(bytes_.at(binding).size() / sizeof(T));
    std::memcpy(all.data(), bytes_[binding].data(), all.size() * sizeof(T));
    return all;
  }

 private:
  void add_memory(size_t bytes);

  Words module_;
  std::deque<std::vector<std::byte>> bytes_;
  std::deque<Memory> memories_;
};

// One line with `declarations`, a buffer `uint y[]` at binding 0, and `t` and `g` for the local
// and the global index. `body` starts on line 2.
Trial kernel(uint32_t lanes, std::string_view declarations, std::string_view body);

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

}  // namespace shadergen::tool::sanitize
