#include "vulkan/commands/prerequisites.hpp"

#include <algorithm>

#include "format/fault.hpp"

namespace shadergen::detail {

Prerequisites::Shared Prerequisites::offer(std::string what) {
  // A network's layers all share one, which keeps both lists short.
  const auto same = std::ranges::find(offered_, what, &PrerequisiteState::what);
  if (same != offered_.end()) return *same;
  offered_.push_back(std::make_shared<PrerequisiteState>());
  offered_.back()->what = std::move(what);
  return offered_.back();
}

void Prerequisites::require(const Shared& earlier) {
  const auto is_it = [&](const auto& other) { return other == earlier; };
  if (earlier->is_submitted || std::ranges::any_of(offered_, is_it) ||
      std::ranges::any_of(required_, is_it)) {
    return;
  }
  required_.push_back(earlier);
}

void Prerequisites::check() const {
  for (const Shared& earlier : required_) {
    if (!earlier->is_submitted) {
      fail({"submit ", earlier->what, " first, as this one needs its results"});
    }
  }
}

void Prerequisites::mark_submitted() {
  for (const auto& state : offered_) state->is_submitted = true;
}

}  // namespace shadergen::detail
