#include "base/files.hpp"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>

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

std::error_code write_whole(const fs::path& path, std::string_view bytes) {
  File file = open_unbuffered(path, "wb");
  if (!file) return last_error();
  const bool written = bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file.get()) == 1;
  return written && std::fclose(file.release()) == 0 ? std::error_code{} : last_error();
}

// The random part tells machines apart, and the process id a fork from its parent.
fs::path temporary_beside(const fs::path& path) {
  static std::atomic<uint64_t> next{uint64_t{std::random_device{}()} << 32};
  return path.parent_path() / fmt::format(".shadergen-{:x}-{}.tmp", next++, getpid());
}

}  // namespace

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

bool is_temporary(std::string_view file_name) {
  return file_name.starts_with(".shadergen-") && file_name.ends_with(".tmp");
}

std::optional<Hash> hash_file(const fs::path& path) {
  const std::optional<std::string> bytes = try_read_file(path);
  return bytes ? std::optional(hash(*bytes)) : std::nullopt;
}

bool file_holds(const fs::path& path, std::string_view bytes) {
  std::error_code error;
  return fs::file_size(path, error) == bytes.size() && try_read_file(path) == bytes;
}

void write_file(const fs::path& path, std::string_view bytes) {
  const fs::path temporary = temporary_beside(path);
  std::error_code error = write_whole(temporary, bytes);
  if (error == std::errc::no_such_file_or_directory) {
    fs::create_directories(path.parent_path(), error);
    if (!error) error = write_whole(temporary, bytes);
  }
  if (!error) fs::rename(temporary, path, error);
  if (error) {
    std::error_code ignored;
    fs::remove(temporary, ignored);
    fail(Location{.file = path.string()}, "cannot write the file: {}", error.message());
  }
}

bool write_if_changed(const fs::path& path, std::string_view bytes) {
  if (file_holds(path, bytes)) return false;
  write_file(path, bytes);
  return true;
}

}  // namespace shadergen::tool
