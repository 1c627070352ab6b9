#include "platform/bare/windows/win32.hpp"
#include "platform/system.hpp"

namespace shadergen::tool::os {

// Here, Make and Ninja give the name of a semaphore.
std::optional<intptr_t> open_jobserver(std::string_view auth) {
  const HANDLE semaphore =
      OpenSemaphoreW(SYNCHRONIZE | SEMAPHORE_MODIFY_STATE, FALSE, win32::wide(auth).c_str());
  return semaphore != nullptr ? std::optional(reinterpret_cast<intptr_t>(semaphore)) : std::nullopt;
}

Held try_take_job_slot(intptr_t server, std::chrono::milliseconds patience) {
  const auto semaphore = reinterpret_cast<HANDLE>(server);
  if (WaitForSingleObject(semaphore, static_cast<DWORD>(patience.count())) != WAIT_OBJECT_0) {
    return nullptr;
  }
  return held_until([=] { ReleaseSemaphore(semaphore, 1, nullptr); });
}

}  // namespace shadergen::tool::os
