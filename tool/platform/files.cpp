#include "platform/files.hpp"

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <random>
#include <tuple>

#include "base/diagnostic.hpp"
#include "platform/system.hpp"
#include "platform/terminal.hpp"

namespace shadergen::tool {
namespace {

std::error_code stream_error() { return {errno, std::generic_category()}; }

std::string read_whole(const fs::path& path, const FileStatus& status, std::error_code& error) {
  if (status.type != FileType::file) {
    const bool is_folder = status.type == FileType::folder;
    error = status.error
                ? status.error
                : make_error_code(is_folder ? std::errc::is_a_directory : std::errc::not_supported);
    return {};
  }
  const OpenFile file = open_file(path, OpenTo::read, error);
  if (!file) return {};
  std::string bytes(status.size, '\0');
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
  if (std::ferror(file.get()) != 0) error = stream_error();
  return bytes;
}

std::string read_or_fail(const fs::path& path, const FileStatus& status) {
  std::error_code error;
  std::string bytes = read_whole(path, status, error);
  if (error) fail(Location{.file = path_text(path)}, "cannot read the file: {}", error.message());
  return bytes;
}

// Gives the file the permissions and owner of `like`, as far as the system allows.
std::error_code write_whole(const fs::path& path, std::string_view bytes,
                            const FileStatus* like = nullptr) {
  std::error_code error;
  OpenFile file = open_file(path, OpenTo::overwrite, error);
  if (!file) return error;
  if (like != nullptr) set_access(file.get(), like->access);
  const bool written = write_to_stream(file.get(), bytes);
  return written && std::fclose(file.release()) == 0 ? std::error_code{} : stream_error();
}

fs::path temporary_beside(const fs::path& path) {
  return path.parent_path() / fmt::format(".shadergen-{}.tmp", unique_name());
}

std::error_code replace(const fs::path& path, std::string_view bytes, const FileStatus* old) {
  const fs::path temporary = temporary_beside(path);
  std::error_code error = write_whole(temporary, bytes, old);
  if (error == std::errc::no_such_file_or_directory) {
    error = make_folders(path.parent_path());
    if (!error) error = write_whole(temporary, bytes, old);
  }
  if (!error) error = rename_file(temporary, path);
  if (error) std::ignore = remove_file(temporary);
  return error;
}

std::error_code write_through(const fs::path& path, std::string_view bytes) {
  FileStatus old = link_status_of(path);
  if (old.type == FileType::missing) return replace(path, bytes, nullptr);
  if (old.type == FileType::file) return replace(path, bytes, &old);
  old = status_of(path);
  if (old.error == std::errc::no_such_file_or_directory) {
    return replace(follow_links(path), bytes, nullptr);
  }
  if (old.error) return old.error;
  // Opening /dev/stdout again would lose the place in a file that the shell opened.
  for (std::FILE* stream : {stdout, stderr}) {
    if (const FileStatus open = status_of_stream(stream); !open.error && open.id == old.id) {
      return write_to_stream(stream, bytes) ? std::error_code{} : stream_error();
    }
  }
  // A link in /dev/fd can lead to a file that has no name.
  const fs::path target = follow_links(path);
  return old.type == FileType::file && file_id(target) == old.id ? replace(target, bytes, &old)
                                                                 : write_whole(path, bytes);
}

}  // namespace

std::optional<std::string> try_read_file(const fs::path& path) {
  std::error_code error;
  std::string bytes = read_whole(path, status_of(path), error);
  if (error) return std::nullopt;
  return bytes;
}

std::string read_file(const fs::path& path) { return read_or_fail(path, status_of(path)); }

std::optional<std::string> read_input(const fs::path& path) {
  const FileStatus status = status_of(path);
  if (status.type != FileType::file) return std::nullopt;
  if (status.size > kMaxSourceBytes) {
    fail(Location{.file = path_text(path)}, "the file is larger than the limit of {} MiB",
         kMaxSourceBytes >> 20);
  }
  return read_or_fail(path, status);
}

Source read_source(const fs::path& path) {
  std::optional<std::string> bytes = read_input(path);
  return make_source(path_text(path), bytes ? *std::move(bytes) : read_file(path));
}

void append_to_file(const fs::path& path, std::string_view bytes) {
  if (const std::error_code error = append_bytes(path, bytes)) {
    fail(Location{.file = path_text(path)}, "cannot write the file: {}", error.message());
  }
}

// The random part tells machines apart, and the process id a fork from its parent.
std::string unique_name() {
  static std::atomic<uint64_t> next{uint64_t{std::random_device{}()} << 32};
  return fmt::format("{:x}-{}", next++, os::process_id());
}

bool is_temporary(std::string_view file_name) {
  return file_name.starts_with(".shadergen-") && file_name.ends_with(".tmp");
}

// In pieces, as most of the time to read a large file whole goes into getting the memory.
std::optional<Hash> hash_file(const fs::path& path) {
  std::error_code error;
  const OpenFile file = file_exists(path) ? open_file(path, OpenTo::read, error) : nullptr;
  if (!file) return std::nullopt;
  std::array<char, 64 << 10> piece;
  const Hash contents = hash_pieces([&] {
    return std::string_view(piece.data(), std::fread(piece.data(), 1, piece.size(), file.get()));
  });
  return std::ferror(file.get()) == 0 ? std::optional(contents) : std::nullopt;
}

bool file_holds(const fs::path& path, std::string_view bytes) {
  return status_of(path).size == bytes.size() && try_read_file(path) == bytes;
}

void write_file(const fs::path& path, std::string_view bytes) {
  if (const std::error_code error = write_through(path, bytes)) {
    fail(Location{.file = path_text(path)}, "cannot write the file: {}", error.message());
  }
}

bool write_if_changed(const fs::path& path, std::string_view bytes) {
  if (file_holds(path, bytes)) return false;
  write_file(path, bytes);
  return true;
}

}  // namespace shadergen::tool
