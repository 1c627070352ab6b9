#include "platform/process.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/diagnostic.hpp"
#include "platform/bare/windows/start_process.hpp"
#include "platform/system.hpp"

namespace shadergen::tool {
namespace {

using win32::Handle;

constexpr size_t kPipeBytes = 1 << 20;

// Returns the count of bytes, which is 0 if the other end has gone, or nothing if time ran out.
std::optional<size_t> transfer(intptr_t connection, DWORD milliseconds, const auto& start) {
  const auto pipe = reinterpret_cast<HANDLE>(connection);
  const Handle done(CreateEventW(nullptr, TRUE, FALSE, nullptr));
  OVERLAPPED request{.hEvent = done.get()};
  if (start(pipe, &request) == FALSE) {
    if (GetLastError() != ERROR_IO_PENDING) return 0;
    if (WaitForSingleObject(done.get(), milliseconds) == WAIT_TIMEOUT) CancelIoEx(pipe, &request);
  }
  DWORD count = 0;
  if (GetOverlappedResult(pipe, &request, &count, TRUE) != FALSE) return count;
  return GetLastError() == ERROR_OPERATION_ABORTED ? std::nullopt : std::optional<size_t>(0);
}

// Only a named pipe goes both ways. The first end can be waited on with a limit, and the second is
// of the plain kind that a program expects as its standard input.
std::pair<Handle, Handle> make_pipe() {
  const std::wstring name = win32::wide(R"(\\.\pipe\shadergen-)" + unique_name());
  Handle own(CreateNamedPipeW(
      name.c_str(), PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
      PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS, 1, kPipeBytes, kPipeBytes, 0, nullptr));
  if (!own) throw std::system_error(win32::last_error());
  Handle other(CreateFileW(name.c_str(), GENERIC_READ | GENERIC_WRITE, 0, nullptr, OPEN_EXISTING, 0,
                           nullptr));
  if (!other) throw std::system_error(win32::last_error());
  return {std::move(own), std::move(other)};
}

// The system ends its processes when this one ends, however that happens.
HANDLE job_of_helpers() {
  static const HANDLE kJob = [] {
    const HANDLE job = CreateJobObjectW(nullptr, nullptr);
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    return job;
  }();
  return kJob;
}

// Empty for a code that a program would choose itself.
std::string crash_named_by(DWORD code) {
  switch (code) {
    case STATUS_ACCESS_VIOLATION:
      return "Access violation";
    case STATUS_STACK_OVERFLOW:
      return "Stack overflow";
    case STATUS_ILLEGAL_INSTRUCTION:
      return "Illegal instruction";
    case STATUS_INTEGER_DIVIDE_BY_ZERO:
      return "Division by zero";
    case STATUS_CONTROL_C_EXIT:
      return "Interrupt";
    default:
      return code >> 16 == 0xc000 ? fmt::format("Exception {:#x}", code) : "";
  }
}

}  // namespace

const char kPathListSeparator = ';';
const char* const kPythonProgram = "python";

void set_environment_variable(const std::string& name, const std::string& value) {
  _wputenv_s(win32::wide(name).c_str(), win32::wide(value).c_str());
}

std::string os::quoted_for_shell(std::string_view word) { return win32::quoted_argument(word); }

Channel Channel::to_parent() {
  return Channel(reinterpret_cast<intptr_t>(GetStdHandle(STD_INPUT_HANDLE)));
}

size_t Channel::write_some(std::string_view bytes) const {
  const auto size = static_cast<DWORD>(std::min(bytes.size(), kPipeBytes));
  return transfer(connection_, INFINITE,
                  [&](HANDLE pipe, OVERLAPPED* request) {
                    return WriteFile(pipe, bytes.data(), size, nullptr, request);
                  })
      .value_or(0);
}

std::optional<size_t> Channel::read_some(std::span<char> bytes, int milliseconds) const {
  const auto size = static_cast<DWORD>(std::min(bytes.size(), kPipeBytes));
  return transfer(connection_, milliseconds < 0 ? INFINITE : static_cast<DWORD>(milliseconds),
                  [&](HANDLE pipe, OVERLAPPED* request) {
                    return ReadFile(pipe, bytes.data(), size, nullptr, request);
                  });
}

void ChildProcess::start(const ProcessOptions& options) {
  win32::Startup startup{options.command, options.environment};
  std::pair<Handle, Handle> pipe;
  if (options.with_channel) {
    pipe = make_pipe();
    startup.streams = {pipe.second.get(), startup.streams[2], startup.streams[2]};
    startup.job = job_of_helpers();
  }
  id_ = reinterpret_cast<intptr_t>(win32::start_process(startup).release());
  if (options.with_channel) channel_ = Channel(reinterpret_cast<intptr_t>(pipe.first.release()));
}

ChildProcess::~ChildProcess() {
  if (id_ != kNone) {
    TerminateProcess(reinterpret_cast<HANDLE>(id_), EXIT_FAILURE);
    wait();
  }
  if (channel_.connection_ != kNone) CloseHandle(reinterpret_cast<HANDLE>(channel_.connection_));
}

ExitStatus ChildProcess::wait_relaying_signals() {
  const win32::IgnoreInterrupts for_the_child;
  return wait();
}

ExitStatus ChildProcess::wait() {
  const Handle process(reinterpret_cast<HANDLE>(std::exchange(id_, kNone)));
  const DWORD code = win32::wait_for(process.get());
  return {static_cast<int>(code), crash_named_by(code)};
}

}  // namespace shadergen::tool
