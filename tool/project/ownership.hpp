#pragma once

#include <map>
#include <set>
#include <string>

#include "platform/files.hpp"

namespace shadergen::tool {

// The record, kept in DIR/.NAME.shadergen, of the files that a build wrote and the hash of each. It
// lets the next build replace or remove only its own files, and keeps them from being taken for
// input.
class Ownership {
 public:
  Ownership() = default;
  // Leaves out any line that leads out of the folder.
  explicit Ownership(std::string_view text);
  static Ownership read(const fs::path& record);
  std::string text() const;

  // A path has several hashes while a build is replacing it.
  void add(const std::string& path, Hash contents);
  void add_from(const Ownership& other, const std::string& path);

  std::vector<std::string> paths() const;
  bool lists(const std::string& path) const { return hashes_.contains(path); }
  // Whether these are the bytes that were written, but for the line ends that a checkout changes.
  bool matches(const std::string& path, std::string_view bytes) const;
  // Version 0.1.0 recorded no hashes, and could list a file that it had not written.
  bool lacks_hash(const std::string& path) const;
  bool claims(const std::string& path, std::string_view bytes) const {
    return lacks_hash(path) || matches(path, bytes);
  }

 private:
  std::map<std::string, std::set<std::string, std::less<>>> hashes_;
};

fs::path ownership_path(const fs::path& folder, std::string_view name);
bool is_ownership_record(std::string_view file_name);

bool stays_inside(const fs::path& relative);

}  // namespace shadergen::tool
