#include "platform/bare/file_system.hpp"

#include <fcntl.h>
#include <io.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>

#include "platform/bare/windows/win32.hpp"

namespace shadergen::tool {
namespace {

using win32::Handle;
using win32::last_error;
using win32::long_path;

constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
constexpr DWORD kKeptAttributes = FILE_ATTRIBUTE_READONLY | FILE_ATTRIBUTE_HIDDEN;

std::error_code error_unless(BOOL done) { return done != FALSE ? std::error_code{} : last_error(); }

// A file or a folder.
Handle open_existing(const fs::path& path, DWORD access, DWORD flags = 0) {
  return Handle(CreateFileW(long_path(path).c_str(), access, kShareAll, nullptr, OPEN_EXISTING,
                            FILE_FLAG_BACKUP_SEMANTICS | flags, nullptr));
}

HANDLE handle_of(std::FILE* stream) {
  return reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(stream)));
}

FileStatus status_of_handle(HANDLE file) {
  if (file == nullptr) return {.error = last_error()};
  if (GetFileType(file) != FILE_TYPE_DISK) {
    return {.type = FileType::other, .id = {~uint64_t{0}, reinterpret_cast<uintptr_t>(file)}};
  }
  BY_HANDLE_FILE_INFORMATION info{};
  if (GetFileInformationByHandle(file, &info) == FALSE) return {.error = last_error()};
  const bool is_folder = (info.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
  return {.type = is_folder ? FileType::folder : FileType::file,
          .size = win32::joined(info.nFileSizeHigh, info.nFileSizeLow),
          .date = win32::time_from(info.ftLastWriteTime),
          .id = {info.dwVolumeSerialNumber, win32::joined(info.nFileIndexHigh, info.nFileIndexLow)},
          .access = {info.dwFileAttributes & kKeptAttributes}};
}

// A symbolic link or a junction, and not another reparse point such as a file in the cloud.
bool is_link(HANDLE file) {
  FILE_ATTRIBUTE_TAG_INFO info{};
  return GetFileInformationByHandleEx(file, FileAttributeTagInfo, &info, sizeof info) != FALSE &&
         (info.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 &&
         (info.ReparseTag == IO_REPARSE_TAG_SYMLINK ||
          info.ReparseTag == IO_REPARSE_TAG_MOUNT_POINT);
}

// Without what long_path puts in front, or the kernel's spelling of that.
std::wstring short_form(std::wstring path) {
  if (!path.starts_with(L"\\\\?\\") && !path.starts_with(L"\\??\\")) return path;
  return path.compare(4, 4, L"UNC\\") == 0 ? L"\\" + path.substr(7) : path.substr(4);
}

// Virus scanners, indexers and compilers hold a file for a moment, and do not share it.
std::error_code when_not_held(const auto& change) {
  constexpr DWORD kLongestPause = 1024;  // milliseconds, and as much again before it
  for (DWORD pause = 1;; pause *= 2) {
    if (change()) return {};
    const DWORD error = GetLastError();
    const bool may_be_held = error == ERROR_SHARING_VIOLATION || error == ERROR_ACCESS_DENIED;
    if (!may_be_held || pause > kLongestPause) return win32::error_from(error);
    Sleep(pause);
  }
}

// On POSIX, a file's own permissions do not keep it from being replaced or removed.
void make_writable(const std::wstring& path, DWORD attributes) {
  if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_READONLY) != 0) {
    SetFileAttributesW(path.c_str(), attributes & ~DWORD{FILE_ATTRIBUTE_READONLY});
  }
}

// Unlike MoveFileEx, this replaces a file that is open, if its readers share it. It needs NTFS.
bool rename_as_posix_does(const fs::path& from, const std::wstring& to) {
  constexpr auto kFileRenameInfoEx = static_cast<FILE_INFO_BY_HANDLE_CLASS>(22);
  constexpr DWORD kReplaceWithPosixSemantics = 0x3;
  const size_t name_bytes = to.size() * sizeof(wchar_t);
  std::vector<FILE_RENAME_INFO> request(2 + name_bytes / sizeof(FILE_RENAME_INFO));
  auto* const bytes = reinterpret_cast<char*>(request.data());
  // MinGW's headers lack the member for the flags.
  std::memcpy(bytes, &kReplaceWithPosixSemantics, sizeof(DWORD));
  request[0].FileNameLength = static_cast<DWORD>(name_bytes);
  std::memcpy(bytes + offsetof(FILE_RENAME_INFO, FileName), to.data(), name_bytes);
  const Handle file = open_existing(from, DELETE);
  return file && SetFileInformationByHandle(file.get(), kFileRenameInfoEx, bytes,
                                            static_cast<DWORD>(request.size() * sizeof request[0]));
}

bool is_device_name(std::wstring_view name) {
  std::wstring stem(name.substr(0, name.find(L'.')));
  std::ranges::transform(stem, stem.begin(), towupper);
  if (stem.size() == 4 && stem[3] >= L'1' && stem[3] <= L'9') {
    return stem.starts_with(L"COM") || stem.starts_with(L"LPT");
  }
  return stem == L"AUX" || stem == L"CON" || stem == L"NUL" || stem == L"PRN";
}

}  // namespace

std::string path_text(const fs::path& path) {
  // MinGW's generic_string() would drop a slash of //server/share.
  std::wstring text = short_form(path.native());
  std::ranges::replace(text, L'\\', L'/');
  return fs::path(text).string();
}

FileStatus status_of(const fs::path& path) {
  return status_of_handle(open_existing(path, FILE_READ_ATTRIBUTES).get());
}

FileStatus link_status_of(const fs::path& path) {
  const Handle file = open_existing(path, FILE_READ_ATTRIBUTES, FILE_FLAG_OPEN_REPARSE_POINT);
  FileStatus status = status_of_handle(file.get());
  if (file && is_link(file.get())) status.type = FileType::link;
  return status;
}

FileStatus status_of_stream(std::FILE* stream) { return status_of_handle(handle_of(stream)); }

std::optional<fs::path> link_target(const fs::path& path) {
  constexpr DWORD kGetReparsePoint = 0x900a8;
  // REPARSE_DATA_BUFFER, which only the headers for drivers declare.
  struct Reparse {
    ULONG tag;
    USHORT length, reserved, name_offset, name_length, shown_offset, shown_length;
    std::array<wchar_t, MAXIMUM_REPARSE_DATA_BUFFER_SIZE / sizeof(wchar_t)> names;
  };
  const Handle file = open_existing(path, FILE_READ_ATTRIBUTES, FILE_FLAG_OPEN_REPARSE_POINT);
  if (!file || !is_link(file.get())) return std::nullopt;
  Reparse link{};
  if (DWORD size = 0; DeviceIoControl(file.get(), kGetReparsePoint, nullptr, 0, &link, sizeof link,
                                      &size, nullptr) == FALSE) {
    return std::nullopt;
  }
  const size_t flag_bytes = link.tag == IO_REPARSE_TAG_SYMLINK ? sizeof(ULONG) : 0;
  return short_form({&link.names[(flag_bytes + link.name_offset) / sizeof(wchar_t)],
                     link.name_length / sizeof(wchar_t)});
}

fs::path real_path(const fs::path& path) {
  const fs::path full = short_form(long_path(path.empty() ? "." : path));
  if (const Handle file = open_existing(full, FILE_READ_ATTRIBUTES)) {
    const std::wstring real = win32::text_from([&](wchar_t* text, DWORD size) {
      return GetFinalPathNameByHandleW(file.get(), text, size, FILE_NAME_NORMALIZED);
    });
    // Some drivers, as for disks in memory, give none.
    return real.empty() ? full : fs::path(short_form(real));
  }
  const fs::path parent = full.parent_path();
  return parent.has_relative_path() ? real_path(parent) / full.filename() : full;
}

fs::path name_on_disk(const fs::path& path) {
  WIN32_FIND_DATAW found{};
  const HANDLE search = can_name_a_file(path.filename())
                            ? FindFirstFileW(long_path(path).c_str(), &found)
                            : INVALID_HANDLE_VALUE;
  if (search == INVALID_HANDLE_VALUE) return path.filename();
  FindClose(search);
  return found.cFileName;
}

bool can_name_a_file(const fs::path& relative) {
  return std::ranges::none_of(relative, [](const fs::path& part) {
    const std::wstring& name = part.native();
    return name.find_first_of(L"<>:\"|?*") != std::wstring::npos || name.ends_with(L'.') ||
           name.ends_with(L' ') || is_device_name(name);
  });
}

std::vector<FolderEntry> folder_entries(const fs::path& folder, std::error_code& error) {
  std::vector<FolderEntry> entries;
  WIN32_FIND_DATAW found{};
  const HANDLE search = FindFirstFileExW(long_path(folder / L"*").c_str(), FindExInfoBasic, &found,
                                         FindExSearchNameMatch, nullptr, FIND_FIRST_EX_LARGE_FETCH);
  if (search == INVALID_HANDLE_VALUE) {
    error = last_error();
    return entries;
  }
  do {
    const std::wstring_view name = found.cFileName;
    if (name == L"." || name == L"..") continue;
    entries.push_back({folder / name, (found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0});
  } while (FindNextFileW(search, &found) != FALSE);
  error = error_unless(GetLastError() == ERROR_NO_MORE_FILES);
  FindClose(search);
  return entries;
}

std::error_code make_folders(const fs::path& folder) {
  std::error_code error = make_private_folder(folder);
  if (error == std::errc::no_such_file_or_directory && folder.parent_path().has_relative_path()) {
    error = make_folders(folder.parent_path());
    if (!error) error = make_private_folder(folder);
  }
  if (!error || folder_exists(folder)) return {};
  return error == std::errc::file_exists ? make_error_code(std::errc::not_a_directory) : error;
}

// A folder takes on its parent's rights, and each user has a folder for temporary files.
std::error_code make_private_folder(const fs::path& folder) {
  return error_unless(CreateDirectoryW(long_path(folder).c_str(), nullptr));
}

bool remove_empty_folder(const fs::path& folder) {
  return link_status_of(folder).type == FileType::folder &&
         RemoveDirectoryW(long_path(folder).c_str()) != FALSE;
}

std::error_code remove_file(const fs::path& path) {
  const std::wstring name = long_path(path);
  const DWORD attributes = GetFileAttributesW(name.c_str());
  make_writable(name, attributes);
  const bool is_folder =
      attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
  const std::error_code error = when_not_held(
      [&] { return is_folder ? RemoveDirectoryW(name.c_str()) : DeleteFileW(name.c_str()); });
  return error == std::errc::no_such_file_or_directory ? std::error_code{} : error;
}

std::error_code rename_file(const fs::path& from, const fs::path& to) {
  const std::wstring name = long_path(to);
  make_writable(name, GetFileAttributesW(name.c_str()));
  return when_not_held([&] {
    return rename_as_posix_does(from, name) ||
           MoveFileExW(long_path(from).c_str(), name.c_str(), MOVEFILE_REPLACE_EXISTING) != FALSE;
  });
}

std::error_code set_file_date(const fs::path& path, FileTime date) {
  const Handle file = open_existing(path, FILE_WRITE_ATTRIBUTES);
  const FILETIME time = win32::time_from(date);
  return error_unless(file && SetFileTime(file.get(), nullptr, nullptr, &time) != FALSE);
}

OpenFile open_file(const fs::path& path, OpenTo purpose, std::error_code& error) {
  const bool reads = purpose == OpenTo::read;
  const std::wstring name = long_path(path);
  Handle handle;
  const auto open = [&] {
    handle =
        Handle(CreateFileW(name.c_str(), reads ? GENERIC_READ : GENERIC_WRITE, kShareAll, nullptr,
                           reads ? OPEN_EXISTING : CREATE_ALWAYS, FILE_ATTRIBUTE_NORMAL, nullptr));
    return static_cast<bool>(handle);
  };
  error = error_unless(open());
  // Here, unlike in a removal, a denial does not pass.
  if (error == win32::error_from(ERROR_SHARING_VIOLATION)) error = when_not_held(open);
  if (error) return nullptr;
  const int descriptor =
      _open_osfhandle(reinterpret_cast<intptr_t>(handle.get()), reads ? _O_RDONLY : _O_WRONLY);
  if (descriptor >= 0) handle.release();
  OpenFile file(descriptor >= 0 ? _fdopen(descriptor, reads ? "rb" : "wb") : nullptr);
  if (file) {
    std::setvbuf(file.get(), nullptr, _IONBF, 0);
  } else {
    error = make_error_code(std::errc::too_many_files_open);
    if (descriptor >= 0) _close(descriptor);
  }
  return file;
}

void set_access(std::FILE* file, const FileAccess& access) {
  if (access.permissions == 0) return;
  FILE_BASIC_INFO info{.FileAttributes = access.permissions};
  SetFileInformationByHandle(handle_of(file), FileBasicInfo, &info, sizeof info);
}

std::error_code append_bytes(const fs::path& path, std::string_view bytes) {
  const Handle file(CreateFileW(long_path(path).c_str(), GENERIC_READ | FILE_APPEND_DATA, kShareAll,
                                nullptr, OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL, nullptr));
  if (!file) return last_error();
  // A lock keeps readers out too, so it is on a byte that no file reaches.
  OVERLAPPED far_away{};
  far_away.OffsetHigh = MAXLONG;
  LockFileEx(file.get(), LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, &far_away);
  DWORD written = 0;
  const std::error_code error = error_unless(
      WriteFile(file.get(), bytes.data(), static_cast<DWORD>(bytes.size()), &written, nullptr));
  UnlockFileEx(file.get(), 0, 1, 0, &far_away);
  return error;
}

}  // namespace shadergen::tool
