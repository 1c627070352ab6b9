// What the files of this folder need from each system, which defines it under posix/ or windows/.
// Some of the other headers' functions are defined there too.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "platform/bare/file_system.hpp"

namespace shadergen::tool::os {

// A resource of the system's, which is given back when the last copy goes.
using Held = std::shared_ptr<void>;

Held held_until(auto give_back) {
  static char something;
  return Held(&something, [give_back](void* /*something*/) { give_back(); });
}

uint64_t process_id();

// Null if the system has no room. Each part must be committed before it is used.
char* reserve_address_space(size_t bytes);
bool commit_memory(char* start, size_t bytes);

// Letting go of it joins the thread, and `work` must last till then. Null if none can be started.
Held start_thread(const std::function<void()>& work, size_t stack_bytes);

// Waits for other holders. Null where the file system has no locks.
Held lock_folder(const fs::path& folder);

// `auth` is what follows --jobserver-auth=. Nothing if it leads to no jobserver.
std::optional<intptr_t> open_jobserver(std::string_view auth);
// Null if no slot came free in that time.
Held try_take_job_slot(intptr_t server, std::chrono::milliseconds patience);

// As the user's shell would have to be given it.
std::string quoted_for_shell(std::string_view word);

// The handlers below run in a crashed thread or a signal's handler. They must not allocate.
using CrashHandler = void (*)();

// For good, and behind a sanitizer's own handlers. If the handler returns, the crash goes on.
void catch_crashes(CrashHandler handler);
// While it is held, and before all other handlers.
Held catch_all_crashes(CrashHandler handler);
// So that a handler can run on this thread after its stack has overflowed.
void reserve_stack_for_crash();
// Writes to standard error, and ends the program at once with status 1.
[[noreturn]] void exit_with_message(std::string_view message);

// Calls the handler, on any thread, once this thread has used so much more CPU time. A thread has
// one timer.
struct CpuTimer {
  std::chrono::seconds limit;
  void (*handler)(const void* context);
  const void* context;
};
bool start_cpu_timer(const CpuTimer& timer);
void stop_cpu_timer();

// Gives this thread's CPU time to any other. It is for watchdog.cpp, which makes the timers where
// the system has none.
std::function<std::chrono::nanoseconds()> this_threads_cpu_clock();

}  // namespace shadergen::tool::os
