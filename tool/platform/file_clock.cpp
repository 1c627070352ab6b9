#include "platform/file_clock.hpp"

#include <chrono>
#include <thread>

namespace shadergen::tool {

FileTime moment_between_writes() {
  constexpr int kMostWaits = 50;  // in case the clock is set back
  const auto now = std::chrono::system_clock::now();
  for (int i = 0; i < kMostWaits && moment_before_now() < now; ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return moment_before_now();
}

}  // namespace shadergen::tool
