#include "execute/run/watch.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

namespace shadergen::tool {

Watch::Watch(std::vector<std::string> data_files)
    : data_files_(std::move(data_files)), seen_(stamps()) {}

Watch::Stamps Watch::stamps() const {
  Stamps all;
  for (const std::string& file : data_files_) {
    std::error_code missing;
    all.emplace_back(fs::last_write_time(file, missing), fs::file_size(file, missing));
  }
  return all;
}

void Watch::wait(const std::vector<Snapshot>& sources) const {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds kPause{15};
  for (;;) {
    const auto started = Clock::now();
    if (stamps() != seen_ || !std::ranges::all_of(sources, &Snapshot::still_holds)) break;
    // However many files there are, looking at them takes a tenth of a core at most.
    std::this_thread::sleep_for(kPause + 9 * (Clock::now() - started));
  }
  // An editor may have emptied the file and not yet filled it.
  std::this_thread::sleep_for(kPause);
}

}  // namespace shadergen::tool
