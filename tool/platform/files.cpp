#include "platform/files.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <tuple>

#include "base/diagnostic.hpp"

namespace shadergen::tool {
namespace {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

File open_unbuffered(const fs::path& path, const char* mode) {
  File file(std::fopen(path.string().c_str(), mode));
  if (file) std::setvbuf(file.get(), nullptr, _IONBF, 0);
  return file;
}

std::error_code last_error() { return {errno, std::generic_category()}; }

std::string read_whole(const fs::path& path, std::error_code& error) {
  const auto size = fs::file_size(path, error);
  if (error) return {};
  const File file = open_unbuffered(path, "rb");
  if (!file) {
    error = last_error();
    return {};
  }
  std::string bytes(size, '\0');
  bytes.resize(std::fread(bytes.data(), 1, size, file.get()));
  if (std::ferror(file.get()) != 0) error = last_error();
  return bytes;
}

bool write_to(std::FILE* file, std::string_view bytes) {
  return (bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file) == 1) &&
         std::fflush(file) == 0;
}

// Gives the file the permissions and owner of `like`, as far as the system allows.
std::error_code write_whole(const fs::path& path, std::string_view bytes,
                            const struct stat* like = nullptr) {
  File file = open_unbuffered(path, "wb");
  if (!file) return last_error();
  if (like != nullptr) {
    std::ignore = fchown(fileno(file.get()), like->st_uid, like->st_gid);
    fchmod(fileno(file.get()), like->st_mode & ACCESSPERMS);
  }
  const bool written = write_to(file.get(), bytes);
  return written && std::fclose(file.release()) == 0 ? std::error_code{} : last_error();
}

fs::path temporary_beside(const fs::path& path) {
  return path.parent_path() / fmt::format(".shadergen-{}.tmp", unique_name());
}

std::error_code replace(const fs::path& path, std::string_view bytes, const struct stat* old) {
  const fs::path temporary = temporary_beside(path);
  std::error_code error = write_whole(temporary, bytes, old);
  if (error == std::errc::no_such_file_or_directory) {
    fs::create_directories(path.parent_path(), error);
    if (!error) error = write_whole(temporary, bytes, old);
  }
  if (!error) fs::rename(temporary, path, error);
  std::error_code ignored;
  if (error) fs::remove(temporary, ignored);
  return error;
}

FileId id_of(const struct stat& status) { return {status.st_dev, status.st_ino}; }

std::error_code write_through(const fs::path& path, std::string_view bytes) {
  struct stat old{};
  if (lstat(path.c_str(), &old) != 0) return replace(path, bytes, nullptr);
  if (S_ISREG(old.st_mode)) return replace(path, bytes, &old);
  if (stat(path.c_str(), &old) != 0) {
    return errno == ENOENT ? replace(follow_links(path), bytes, nullptr) : last_error();
  }
  // Opening /dev/stdout again would lose the place in a file that the shell opened.
  for (std::FILE* stream : {stdout, stderr}) {
    struct stat open{};
    if (fstat(fileno(stream), &open) == 0 && id_of(open) == id_of(old)) {
      return write_to(stream, bytes) ? std::error_code{} : last_error();
    }
  }
  // A link in /dev/fd can lead to a file that has no name.
  const fs::path target = follow_links(path);
  return S_ISREG(old.st_mode) && file_id(target) == id_of(old) ? replace(target, bytes, &old)
                                                               : write_whole(path, bytes);
}

}  // namespace

std::optional<FileId> file_id(const fs::path& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? std::optional(id_of(status)) : std::nullopt;
}

fs::path follow_links(fs::path path) {
  constexpr int kMostLinks = 40;
  for (int i = 0; i < kMostLinks; ++i) {
    std::error_code not_a_link;
    const fs::path target = fs::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / target;
  }
  return path;
}

std::optional<std::string> try_read_file(const fs::path& path) {
  std::error_code error;
  std::string bytes = read_whole(path, error);
  if (error) return std::nullopt;
  return bytes;
}

std::string read_file(const fs::path& path) {
  std::error_code error;
  std::string bytes = read_whole(path, error);
  if (error) fail(Location{.file = path.string()}, "cannot read the file: {}", error.message());
  return bytes;
}

std::optional<std::string> read_input(const fs::path& path) {
  std::error_code error;
  const auto size = fs::file_size(path, error);
  if (error) return std::nullopt;
  if (size > kMaxSourceBytes) {
    fail(Location{.file = path.string()}, "the file is larger than the limit of {} MiB",
         kMaxSourceBytes >> 20);
  }
  return read_file(path);
}

Source read_source(const fs::path& path) {
  std::optional<std::string> bytes = read_input(path);
  return make_source(path.string(), bytes ? *std::move(bytes) : read_file(path));
}

void append_to_file(const fs::path& path, std::string_view bytes) {
  const File file = open_unbuffered(path, "ab");
  if (!file || !write_to(file.get(), bytes)) {
    fail(Location{.file = path.string()}, "cannot write the file: {}", last_error().message());
  }
}

// The random part tells machines apart, and the process id a fork from its parent.
std::string unique_name() {
  static std::atomic<uint64_t> next{uint64_t{std::random_device{}()} << 32};
  return fmt::format("{:x}-{}", next++, getpid());
}

bool is_temporary(std::string_view file_name) {
  return file_name.starts_with(".shadergen-") && file_name.ends_with(".tmp");
}

// In pieces, as most of the time to read a large file whole goes into getting the memory.
std::optional<Hash> hash_file(const fs::path& path) {
  std::error_code error;
  const File file = fs::is_regular_file(path, error) ? open_unbuffered(path, "rb") : nullptr;
  if (!file) return std::nullopt;
  std::array<char, 64 << 10> piece;
  const Hash contents = hash_pieces([&] {
    return std::string_view(piece.data(), std::fread(piece.data(), 1, piece.size(), file.get()));
  });
  return std::ferror(file.get()) == 0 ? std::optional(contents) : std::nullopt;
}

bool file_holds(const fs::path& path, std::string_view bytes) {
  std::error_code error;
  return fs::file_size(path, error) == bytes.size() && try_read_file(path) == bytes;
}

void write_file(const fs::path& path, std::string_view bytes) {
  if (const std::error_code error = write_through(path, bytes)) {
    fail(Location{.file = path.string()}, "cannot write the file: {}", error.message());
  }
}

bool write_if_changed(const fs::path& path, std::string_view bytes) {
  if (file_holds(path, bytes)) return false;
  write_file(path, bytes);
  return true;
}

}  // namespace shadergen::tool
