#include "platform/bare/windows/start_process.hpp"

#include <algorithm>
#include <cstddef>
#include <map>

namespace shadergen::tool::win32 {
namespace {

struct IgnoringCase {
  bool operator()(const std::wstring& a, const std::wstring& b) const {
    return CompareStringOrdinal(a.c_str(), -1, b.c_str(), -1, TRUE) == CSTR_LESS_THAN;
  }
};

std::wstring environment_block(const Startup& startup) {
  std::map<std::wstring, std::wstring, IgnoringCase> variables;
  wchar_t* const own = GetEnvironmentStringsW();
  for (std::wstring_view entry = own; !entry.empty(); entry = entry.data() + entry.size() + 1) {
    // The name of a drive's working folder starts with '='.
    const size_t equals = entry.find(L'=', 1);
    variables.emplace(entry.substr(0, equals), entry.substr(equals + 1));
  }
  FreeEnvironmentStringsW(own);
  for (const auto& [name, value] : startup.environment) variables[wide(name)] = wide(value);
  std::wstring block;
  for (const auto& [name, value] : variables) block += name + L'=' + value + L'\0';
  return block + L'\0';
}

std::wstring command_line(std::vector<std::string> words) {
  // cmd.exe takes a slash in its own name for an option.
  std::ranges::replace(words.at(0), '/', '\\');
  std::string line;
  for (const std::string& word : words) {
    if (!line.empty()) line += ' ';
    const bool is_plain = !word.empty() && word.find_first_of(" \t\n\v\"") == std::string::npos;
    line += is_plain ? word : quoted_argument(word);
  }
  return wide(line);
}

// Empty if this process has no such stream.
Handle inheritable_copy(HANDLE stream) {
  HANDLE copy = nullptr;
  if (stream != nullptr && stream != INVALID_HANDLE_VALUE) {
    DuplicateHandle(GetCurrentProcess(), stream, GetCurrentProcess(), &copy, 0, TRUE,
                    DUPLICATE_SAME_ACCESS);
  }
  return Handle(copy);
}

BOOL WINAPI ignore_interrupt(DWORD event) {
  return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
}

}  // namespace

std::string quoted_argument(std::string_view word) {
  std::string text = "\"";
  // They are doubled only before a quote.
  size_t backslashes = 0;
  for (const char c : word) {
    if (c == '"') text.append(backslashes + 1, '\\');
    text += c;
    backslashes = c == '\\' ? backslashes + 1 : 0;
  }
  return text.append(backslashes, '\\') + '"';
}

Handle start_process(const Startup& startup) {
  std::array<Handle, 3> streams;
  std::ranges::transform(startup.streams, streams.begin(), inheritable_copy);
  std::vector<HANDLE> inherited;
  for (const Handle& stream : streams) {
    if (stream) inherited.push_back(stream.get());
  }

  SIZE_T size = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
  std::vector<std::byte> attributes(size);
  STARTUPINFOEXW info{
      .StartupInfo = {.cb = sizeof info,
                      .dwFlags = STARTF_USESTDHANDLES,
                      .hStdInput = streams[0].get(),
                      .hStdOutput = streams[1].get(),
                      .hStdError = streams[2].get()},
      .lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data())};
  InitializeProcThreadAttributeList(info.lpAttributeList, 1, 0, &size);
  if (!inherited.empty()) {
    UpdateProcThreadAttribute(info.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                              inherited.data(), inherited.size() * sizeof(HANDLE), nullptr,
                              nullptr);
  }

  std::wstring line = command_line(startup.command);
  std::wstring environment = environment_block(startup);
  PROCESS_INFORMATION started{};
  const BOOL is_started =
      CreateProcessW(nullptr, line.data(), nullptr, nullptr, !inherited.empty(),
                     CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT,
                     environment.data(), nullptr, &info.StartupInfo, &started);
  const std::error_code error = last_error();
  DeleteProcThreadAttributeList(info.lpAttributeList);
  if (is_started == FALSE) throw std::system_error(error, "cannot start " + startup.command[0]);
  const Handle thread(started.hThread);
  if (startup.job != nullptr) AssignProcessToJobObject(startup.job, started.hProcess);
  ResumeThread(thread.get());
  return Handle(started.hProcess);
}

DWORD wait_for(HANDLE process) {
  WaitForSingleObject(process, INFINITE);
  DWORD code = 0;
  GetExitCodeProcess(process, &code);
  return code;
}

IgnoreInterrupts::IgnoreInterrupts() { SetConsoleCtrlHandler(ignore_interrupt, TRUE); }

IgnoreInterrupts::~IgnoreInterrupts() { SetConsoleCtrlHandler(ignore_interrupt, FALSE); }

}  // namespace shadergen::tool::win32
