#include <atomic>
#include <csignal>
#include <cstdlib>

#include "platform/bare/windows/win32.hpp"
#include "platform/system.hpp"

namespace shadergen::tool::os {
namespace {

CrashHandler lasting_handler = nullptr;
std::atomic<CrashHandler> first_handler;

void call_handlers() {
  if (const CrashHandler first = first_handler) first();
  if (lasting_handler != nullptr) lasting_handler();
}

// Again for each scope, as a driver may have put in its own since.
void install_filter() {
  SetUnhandledExceptionFilter([](EXCEPTION_POINTERS* /*exception*/) -> LONG {
    call_handlers();
    // This ends the process with the exception's code, and with no dialogue box to stall a build.
    return EXCEPTION_EXECUTE_HANDLER;
  });
  std::signal(SIGABRT, [](int /*signal*/) { call_handlers(); });
}

}  // namespace

void catch_crashes(CrashHandler handler) {
  lasting_handler = handler;
  install_filter();
}

Held catch_all_crashes(CrashHandler handler) {
  const CrashHandler outer = first_handler.exchange(handler);
  install_filter();
  return held_until([outer] { first_handler = outer; });
}

void reserve_stack_for_crash() {
  ULONG bytes = 64 << 10;
  SetThreadStackGuarantee(&bytes);
}

void exit_with_message(std::string_view message) {
  DWORD written = 0;
  WriteFile(GetStdHandle(STD_ERROR_HANDLE), message.data(), static_cast<DWORD>(message.size()),
            &written, nullptr);
  // ExitProcess would call into each library, and the one that crashed may hold its locks.
  TerminateProcess(GetCurrentProcess(), EXIT_FAILURE);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace shadergen::tool::os
