// What the generator asks of the file system. It takes only `path` from std::filesystem, whose
// operations under MinGW know no links, no long paths and no fractions of a second.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "platform/bare/windows/utf8_paths.hpp"

namespace shadergen::tool {

namespace fs = std::filesystem;

// With '/' between its parts on every system. All text is made from paths by this.
std::string path_text(const fs::path& path);
// With the system's own separator, for another program that insists on it.
inline std::string native_text(fs::path path) { return path.make_preferred().string(); }

using FileTime = std::chrono::sys_time<std::chrono::nanoseconds>;

// The device and inode, which are the same for every name of a file or folder.
using FileId = std::pair<uint64_t, uint64_t>;

enum class FileType : uint8_t { missing, file, folder, link, other };

// On Windows, the attributes "read-only" and "hidden" alone.
struct FileAccess {
  uint32_t permissions = 0;
  uint32_t owner = 0;
  uint32_t group = 0;
};

struct FileStatus {
  FileType type = FileType::missing;
  std::error_code error;  // why it is missing
  uint64_t size = 0;
  FileTime date;
  FileId id;
  FileAccess access;
};

FileStatus status_of(const fs::path& path);
// Of a symbolic link itself, if that is what `path` names.
FileStatus link_status_of(const fs::path& path);
FileStatus status_of_stream(std::FILE* stream);

bool file_exists(const fs::path& path);
bool folder_exists(const fs::path& path);
std::optional<FileId> file_id(const fs::path& path);

// Nothing if `path` is not a symbolic link.
std::optional<fs::path> link_target(const fs::path& path);
// Where a chain of symbolic links ends, whether or not a file is there.
fs::path follow_links(fs::path path);

// Absolute, and with no links or dots as far as it exists.
fs::path real_path(const fs::path& path);
// The last part of `path`, as its folder spells it where letter case does not count.
fs::path name_on_disk(const fs::path& path);
// False if a part of it is one that Windows keeps for a device, such as `aux.h`, or forbids.
bool can_name_a_file(const fs::path& relative);

struct FolderEntry {
  fs::path path;
  bool is_folder = false;  // or a link to one
};
// In no order.
std::vector<FolderEntry> folder_entries(const fs::path& folder, std::error_code& error);

std::error_code make_folders(const fs::path& folder);
// One that only this user can enter, if it is made in the folder for temporary files.
std::error_code make_private_folder(const fs::path& folder);
// Whether it did. It leaves a link to a folder alone.
bool remove_empty_folder(const fs::path& folder);
// With all that is in it, as far as it can.
void remove_folder(const fs::path& folder);

// A missing file is no error. On Windows these two wait a little for a program that holds the file.
std::error_code remove_file(const fs::path& path);
std::error_code rename_file(const fs::path& from, const fs::path& to);

std::error_code set_file_date(const fs::path& path, FileTime date);

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using OpenFile = std::unique_ptr<std::FILE, CloseFile>;

// Binary and unbuffered. Others can still replace or remove the file. Null after an error.
enum class OpenTo : uint8_t { read, overwrite };
OpenFile open_file(const fs::path& path, OpenTo purpose, std::error_code& error);

// As far as the system allows.
void set_access(std::FILE* file, const FileAccess& access);

// Makes the file if it is missing. Any number of processes may append at once: each one's bytes
// stay together.
std::error_code append_bytes(const fs::path& path, std::string_view bytes);

}  // namespace shadergen::tool
