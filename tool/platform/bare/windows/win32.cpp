#include "platform/bare/windows/win32.hpp"

#include <algorithm>

namespace shadergen::tool::win32 {
namespace {

constexpr Ticks kFrom1601To1970{116'444'736'000'000'000};

}  // namespace

std::error_code error_from(DWORD code) {
  switch (code) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_NAME:
    case ERROR_DELETE_PENDING:
      return make_error_code(std::errc::no_such_file_or_directory);
    case ERROR_DIRECTORY:
      return make_error_code(std::errc::not_a_directory);
    case ERROR_ACCESS_DENIED:
      return make_error_code(std::errc::permission_denied);
    case ERROR_ALREADY_EXISTS:
    case ERROR_FILE_EXISTS:
      return make_error_code(std::errc::file_exists);
    case ERROR_DISK_FULL:
      return make_error_code(std::errc::no_space_on_device);
    default:
      return {static_cast<int>(code), std::system_category()};
  }
}

std::wstring wide(std::string_view text) {
  std::wstring result(text.size(), L'\0');
  const int size = static_cast<int>(text.size());
  result.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, result.data(), size));
  return result;
}

std::wstring long_path(const fs::path& path) {
  const std::wstring full = text_from([&](wchar_t* text, DWORD size) {
    return GetFullPathNameW(path.c_str(), size, text, nullptr);
  });
  if (full.empty() || full.starts_with(L"\\\\?\\") || full.starts_with(L"\\\\.\\")) return full;
  return full.starts_with(L"\\\\") ? L"\\\\?\\UNC" + full.substr(1) : L"\\\\?\\" + full;
}

FileTime time_from(FILETIME time) {
  constexpr Ticks kFarthest = std::chrono::floor<Ticks>(std::chrono::nanoseconds::max());
  const Ticks since_1970 = Ticks(joined(time.dwHighDateTime, time.dwLowDateTime)) - kFrom1601To1970;
  return FileTime(std::clamp(since_1970, -kFarthest, kFarthest));
}

FILETIME time_from(FileTime time) {
  const auto ticks = (std::chrono::floor<Ticks>(time.time_since_epoch()) + kFrom1601To1970).count();
  return {static_cast<DWORD>(ticks), static_cast<DWORD>(ticks >> 32)};
}

}  // namespace shadergen::tool::win32
