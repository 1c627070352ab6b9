#include "execute/launch/watch.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

namespace shadergen::tool {

Watch::Stamp Watch::stamp_of(const fs::path& path) {
  const FileStatus status = status_of(path);
  return {status.date, status.size};
}

void Watch::add_data_file(const fs::path& path) {
  const std::lock_guard lock(mutex_);
  if (!data_files_.contains(path)) data_files_[path] = stamp_of(path);
}

void Watch::wait(const std::vector<Snapshot>& sources) const {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds kPause{15};
  const auto is_unchanged = [](const auto& file) { return stamp_of(file.first) == file.second; };
  for (;;) {
    const auto started = Clock::now();
    if (!std::ranges::all_of(data_files_, is_unchanged) ||
        !std::ranges::all_of(sources, &Snapshot::still_holds))
      break;
    // However many files there are, looking at them takes a tenth of a core at most.
    std::this_thread::sleep_for(kPause + 9 * (Clock::now() - started));
  }
  // An editor may have emptied the file and not yet filled it.
  std::this_thread::sleep_for(kPause);
}

}  // namespace shadergen::tool
