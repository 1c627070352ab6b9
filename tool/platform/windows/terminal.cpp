#include "platform/terminal.hpp"

#include <fcntl.h>
#include <io.h>

#include <cerrno>

#include "platform/bare/windows/win32.hpp"

namespace shadergen::tool {

bool stderr_is_terminal() {
  const HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
  DWORD mode = 0;
  return GetConsoleMode(console, &mode) != FALSE &&
         SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != FALSE;
}

bool write_to_stream(std::FILE* stream, std::string_view text) {
  const auto handle = reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(stream)));
  if (DWORD mode = 0; GetConsoleMode(handle, &mode) != FALSE) {
    // Bytes would be read in the console's code page.
    const std::wstring units = win32::wide(text);
    DWORD written = 0;
    errno = EIO;
    return WriteConsoleW(handle, units.data(), static_cast<DWORD>(units.size()), &written,
                         nullptr) != FALSE;
  }
  _setmode(_fileno(stream), _O_BINARY);
  return std::fwrite(text.data(), 1, text.size(), stream) == text.size() &&
         std::fflush(stream) == 0;
}

}  // namespace shadergen::tool
