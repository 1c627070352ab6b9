#include "platform/system.hpp"

#include <fmt/format.h>
#include <process.h>

#include <algorithm>
#include <bit>

#include "platform/bare/windows/win32.hpp"
#include "platform/file_clock.hpp"
#include "platform/parallel.hpp"
#include "platform/process.hpp"

namespace shadergen::tool {

uint64_t os::process_id() { return GetCurrentProcessId(); }

char* os::reserve_address_space(size_t bytes) {
  return static_cast<char*>(VirtualAlloc(nullptr, bytes, MEM_RESERVE, PAGE_READWRITE));
}

bool os::commit_memory(char* start, size_t bytes) {
  return VirtualAlloc(start, bytes, MEM_COMMIT, PAGE_READWRITE) != nullptr;
}

os::Held os::start_thread(const std::function<void()>& work, size_t stack_bytes) {
  const auto enter = [](void* function) -> unsigned {
    (*static_cast<const std::function<void()>*>(function))();
    return 0;
  };
  const auto thread = reinterpret_cast<HANDLE>(_beginthreadex(
      nullptr, static_cast<unsigned>(stack_bytes), enter, const_cast<std::function<void()>*>(&work),
      STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr));
  if (thread == nullptr) return nullptr;
  return held_until([thread] {
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
  });
}

// A folder takes no lock here, and a file for one would be litter. So it is a mutex that is named
// after the folder, which keeps out the builds on this machine. A killed holder lets go of it.
os::Held os::lock_folder(const fs::path& folder) {
  const FileId id = status_of(folder).id;
  const std::string name = fmt::format("Global\\shadergen-{:x}-{:x}", id.first, id.second);
  const HANDLE mutex = CreateMutexW(nullptr, FALSE, win32::wide(name).c_str());
  if (mutex == nullptr) return nullptr;
  WaitForSingleObject(mutex, INFINITE);
  return held_until([mutex] {
    ReleaseMutex(mutex);
    CloseHandle(mutex);
  });
}

std::function<std::chrono::nanoseconds()> os::this_threads_cpu_clock() {
  const auto thread = std::make_shared<win32::Handle>(
      OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, GetCurrentThreadId()));
  return [thread] {
    FILETIME started{};
    FILETIME ended{};
    FILETIME kernel{};
    FILETIME user{};
    GetThreadTimes(thread->get(), &started, &ended, &kernel, &user);
    return win32::Ticks(win32::joined(kernel.dwHighDateTime, kernel.dwLowDateTime) +
                        win32::joined(user.dwHighDateTime, user.dwLowDateTime));
  };
}

// This is the clock that dates files, and it lags by up to a tick of the scheduler.
FileTime moment_before_now() {
  FILETIME now{};
  GetSystemTimeAsFileTime(&now);
  return win32::time_from(now) - win32::Ticks(1);
}

// The mask heeds `start /affinity`, but it covers one group of at most 64 processors.
unsigned usable_cores() {
  DWORD_PTR own = 0;
  DWORD_PTR all = 0;
  const bool is_confined =
      GetProcessAffinityMask(GetCurrentProcess(), &own, &all) != FALSE && own != all;
  return std::max<unsigned>(
      is_confined ? std::popcount(own) : GetActiveProcessorCount(ALL_PROCESSOR_GROUPS), 1);
}

fs::path this_program() {
  return real_path(win32::text_from(
      [](wchar_t* text, DWORD size) { return GetModuleFileNameW(nullptr, text, size); }));
}

void keep_this_library_loaded() {
  static constexpr wchar_t kInThisLibrary = 0;
  HMODULE library = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     &kInThisLibrary, &library);
}

}  // namespace shadergen::tool
