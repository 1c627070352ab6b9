#include "platform/bare/file_system.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <tuple>

#include "platform/bare/posix/posix.hpp"

namespace shadergen::tool {
namespace {

using posix::last_error;

std::error_code error_from(int result) { return result == 0 ? std::error_code{} : last_error(); }

FileType type_from(mode_t mode) {
  if (S_ISREG(mode)) return FileType::file;
  if (S_ISDIR(mode)) return FileType::folder;
  return S_ISLNK(mode) ? FileType::link : FileType::other;
}

FileStatus status_by(const auto& stat_function, auto file) {
  struct stat status{};
  if (stat_function(file, &status) != 0) return {.error = last_error()};
  const timespec date = posix::modification_time(status);
  // Unsigned, as a date after the year 2262 wraps round.
  const uint64_t nanoseconds = static_cast<uint64_t>(date.tv_sec) * std::nano::den + date.tv_nsec;
  return {.type = type_from(status.st_mode),
          .size = static_cast<uint64_t>(status.st_size),
          .date = FileTime(std::chrono::nanoseconds(nanoseconds)),
          .id = {status.st_dev, status.st_ino},
          .access = {static_cast<uint32_t>(status.st_mode & ACCESSPERMS), status.st_uid,
                     status.st_gid}};
}

}  // namespace

std::string path_text(const fs::path& path) { return path.native(); }

FileStatus status_of(const fs::path& path) { return status_by(stat, path.c_str()); }

FileStatus link_status_of(const fs::path& path) { return status_by(lstat, path.c_str()); }

FileStatus status_of_stream(std::FILE* stream) { return status_by(fstat, fileno(stream)); }

std::optional<fs::path> link_target(const fs::path& path) {
  std::error_code not_a_link;
  fs::path target = fs::read_symlink(path, not_a_link);
  return not_a_link ? std::nullopt : std::optional(std::move(target));
}

fs::path real_path(const fs::path& path) {
  const fs::path absolute = path.is_absolute() ? path : fs::current_path() / path;
  std::error_code error;
  fs::path real = fs::weakly_canonical(absolute, error);
  return error ? absolute.lexically_normal() : std::move(real);
}

bool can_name_a_file(const fs::path& /*relative*/) { return true; }

std::vector<FolderEntry> folder_entries(const fs::path& folder, std::error_code& error) {
  std::vector<FolderEntry> entries;
  for (fs::directory_iterator it(folder, error); !error && it != fs::directory_iterator();
       it.increment(error)) {
    std::error_code dangling;
    entries.push_back({it->path(), it->is_directory(dangling)});
  }
  return entries;
}

std::error_code make_folders(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  return error;
}

std::error_code make_private_folder(const fs::path& folder) {
  return error_from(mkdir(folder.c_str(), S_IRWXU));
}

bool remove_empty_folder(const fs::path& folder) { return rmdir(folder.c_str()) == 0; }

std::error_code remove_file(const fs::path& path) {
  std::error_code error;
  fs::remove(path, error);
  return error;
}

std::error_code rename_file(const fs::path& from, const fs::path& to) {
  return error_from(std::rename(from.c_str(), to.c_str()));
}

std::error_code set_file_date(const fs::path& path, FileTime date) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(date);
  std::array<timespec, 2> read_and_written{};
  read_and_written[0].tv_nsec = UTIME_OMIT;
  read_and_written[1].tv_sec = seconds.time_since_epoch().count();
  read_and_written[1].tv_nsec = (date - seconds).count();
  return error_from(utimensat(AT_FDCWD, path.c_str(), read_and_written.data(), 0));
}

OpenFile open_file(const fs::path& path, OpenTo purpose, std::error_code& error) {
  OpenFile file(std::fopen(path.c_str(), purpose == OpenTo::read ? "rb" : "wb"));
  error = file ? std::error_code{} : last_error();
  if (file) std::setvbuf(file.get(), nullptr, _IONBF, 0);
  return file;
}

void set_access(std::FILE* file, const FileAccess& access) {
  std::ignore = fchown(fileno(file), access.owner, access.group);
  fchmod(fileno(file), static_cast<mode_t>(access.permissions));
}

std::error_code append_bytes(const fs::path& path, std::string_view bytes) {
  constexpr mode_t kReadAndWrite = 0666;
  const int file = open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, kReadAndWrite);
  if (file < 0) return last_error();
  // O_APPEND alone is not enough on a network's file system.
  flock(file, LOCK_EX);
  std::error_code error;
  while (!error && !bytes.empty()) {
    const ssize_t written =
        posix::retrying([&] { return write(file, bytes.data(), bytes.size()); });
    if (written < 0) error = last_error();
    if (written >= 0) bytes.remove_prefix(static_cast<size_t>(written));
  }
  if (close(file) != 0 && !error) error = last_error();
  return error;
}

}  // namespace shadergen::tool
