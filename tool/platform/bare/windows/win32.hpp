// The edge between the generator, whose text is UTF-8, and Windows.
#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <windows.h>

#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "platform/bare/file_system.hpp"

namespace shadergen::tool::win32 {

class Handle {
 public:
  Handle() = default;
  explicit Handle(HANDLE handle) : handle_(handle != INVALID_HANDLE_VALUE ? handle : nullptr) {}
  Handle(Handle&& other) noexcept : handle_(other.release()) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Handle() {
    if (handle_ != nullptr) CloseHandle(handle_);
  }

  explicit operator bool() const { return handle_ != nullptr; }
  HANDLE get() const { return handle_; }
  HANDLE release() { return std::exchange(handle_, nullptr); }

 private:
  HANDLE handle_ = nullptr;
};

// As errno's code where there is one, so that messages read the same on every system.
std::error_code error_from(DWORD code);
inline std::error_code last_error() { return error_from(GetLastError()); }

std::wstring wide(std::string_view text);

// Absolute, and in the form that may be longer than MAX_PATH whatever the machine's settings.
std::wstring long_path(const fs::path& path);

// For a function that fills a buffer, and returns the length or else that the buffer is too short.
// Empty after an error.
std::wstring text_from(const auto& fill) {
  for (std::wstring text(MAX_PATH, L'\0');; text.resize(2 * text.size())) {
    const DWORD length = fill(text.data(), static_cast<DWORD>(text.size()));
    if (length < text.size()) return text.substr(0, length);
  }
}

using Ticks = std::chrono::duration<int64_t, std::ratio<1, 10'000'000>>;

FileTime time_from(FILETIME time);
FILETIME time_from(FileTime time);
inline uint64_t joined(DWORD high, DWORD low) { return uint64_t{high} << 32 | low; }

}  // namespace shadergen::tool::win32
