#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/hash.hpp"
#include "base/source.hpp"
#include "platform/bare/file_system.hpp"

namespace shadergen::tool {

inline constexpr size_t kMaxSourceBytes = size_t{16} << 20;

// Nothing if `path` is not a readable regular file.
std::optional<std::string> try_read_file(const fs::path& path);
std::string read_file(const fs::path& path);
// As try_read_file, but a file that is there and unreadable, or past kMaxSourceBytes, is an Error.
std::optional<std::string> read_input(const fs::path& path);
Source read_source(const fs::path& path);

// Nothing if the file cannot be read.
std::optional<Hash> hash_file(const fs::path& path);
bool file_holds(const fs::path& path, std::string_view bytes);

// Goes through a temporary file, so that a reader sees the old bytes or the new and never a part.
// Makes the folders on the way, follows symbolic links, and keeps the old file's permissions. A
// FIFO or a device is written to directly.
void write_file(const fs::path& path, std::string_view bytes);

// With one write, so that a reader never sees a later piece before an earlier one.
void append_to_file(const fs::path& path, std::string_view bytes);

// A name that no other process or call gives.
std::string unique_name();

// Whether this is the name of write_file's temporary file, which a killed process can leave behind.
bool is_temporary(std::string_view file_name);

// Leaves the file and its date alone if it holds `bytes`. Returns whether it wrote.
bool write_if_changed(const fs::path& path, std::string_view bytes);

}  // namespace shadergen::tool
