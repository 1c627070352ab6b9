#include <mach-o/dyld.h>
#include <mach/mach.h>
#include <pthread.h>
#include <sys/event.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "platform/bare/posix/posix.hpp"
#include "platform/file_clock.hpp"
#include "platform/parallel.hpp"
#include "platform/posix/variants.hpp"
#include "platform/process.hpp"
#include "platform/system.hpp"

namespace shadergen::tool {

std::function<std::chrono::nanoseconds()> os::this_threads_cpu_clock() {
  return [thread = pthread_mach_thread_np(pthread_self())] {
    thread_basic_info_data_t info{};
    mach_msg_type_number_t count = THREAD_BASIC_INFO_COUNT;
    thread_info(thread, THREAD_BASIC_INFO, reinterpret_cast<thread_info_t>(&info), &count);
    return std::chrono::seconds(info.user_time.seconds + info.system_time.seconds) +
           std::chrono::microseconds(info.user_time.microseconds + info.system_time.microseconds);
  };
}

void posix::prefer_huge_pages(void* /*start*/, size_t /*bytes*/) {}

// Here, poll cannot wait for a hang-up alone.
void posix::wait_until_parent_has_gone() {
  constexpr pid_t kAdoptsOrphans = 1;
  const pid_t parent = getppid();
  if (parent == kAdoptsOrphans) return;
  struct kevent event{};
  EV_SET(&event, parent, EVFILT_PROC, EV_ADD, NOTE_EXIT, 0, nullptr);
  const int queue = kqueue();
  retrying([&] { return kevent(queue, &event, 1, &event, 1, nullptr); });
}

FileTime moment_before_now() {
  return std::chrono::system_clock::now() - std::chrono::microseconds(1);
}

unsigned usable_cores() { return std::max(std::thread::hardware_concurrency(), 1U); }

// Homebrew starts a program through a link.
fs::path this_program() {
  uint32_t size = 0;
  _NSGetExecutablePath(nullptr, &size);
  std::string path(size, '\0');
  _NSGetExecutablePath(path.data(), &size);
  return real_path(path.c_str());
}

}  // namespace shadergen::tool
