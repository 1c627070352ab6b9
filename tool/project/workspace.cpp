#include "project/workspace.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "project/file_kind.hpp"
#include "project/ownership.hpp"

namespace shadergen::tool {
namespace {

class FolderWalk {
 public:
  Listing list(const fs::path& root) && {
    walk(root);
    std::ranges::sort(listing_.files);
    return std::move(listing_);
  }

 private:
  // A file that the user has since replaced is input like any other.
  void note_generated(const fs::path& folder, const Ownership& record) {
    for (const std::string& path : record.paths()) {
      if (kind_of(path) == FileKind::other) continue;
      const std::optional<std::string> bytes = try_read_file(folder / path);
      if (bytes && record.claims(path, *bytes)) generated_.insert(folder / path);
    }
  }

  void walk(const fs::path& folder) {
    if (!visited_.insert(real_path(folder)).second) return;
    std::vector<fs::path> files;
    std::vector<fs::path> folders;
    std::error_code error;
    for (FolderEntry& entry : folder_entries(folder, error)) {
      const std::string name = path_text(entry.path.filename());
      const bool is_build_tree = name == "CMakeCache.txt" || name == "build.ninja";
      if (is_build_tree && visited_.size() > 1) return;
      if (is_ownership_record(name)) {
        note_generated(folder, Ownership::read(entry.path));
      } else if (name.starts_with('.')) {
        continue;
      } else if (entry.is_folder) {
        folders.push_back(std::move(entry.path));
      } else if (kind_of(name) != FileKind::other) {
        files.push_back(std::move(entry.path));
      }
    }
    if (error) fail(Location{path_text(folder)}, "cannot read the folder: {}", error.message());
    listing_.folders.push_back(folder);
    for (fs::path& file : files) {
      if (!generated_.contains(file)) listing_.files.push_back(std::move(file));
    }
    std::ranges::sort(folders);
    for (const fs::path& inner : folders) walk(inner);
  }

  Listing listing_;
  std::set<fs::path> visited_;
  std::set<fs::path> generated_;
};

// After a folder's path, it stands for the YAML files there.
constexpr std::string_view kYamlFiles = "*.yaml";

Listing list_yaml_files(const fs::path& folder) {
  Listing listing{.folders = {folder.empty() ? "." : folder}};
  std::error_code error;
  for (const FolderEntry& entry : folder_entries(listing.folders[0], error)) {
    const std::string name = path_text(entry.path.filename());
    if (!name.starts_with('.') && kind_of(name) == FileKind::spec) {
      listing.files.push_back(folder / name);
    }
  }
  std::ranges::sort(listing.files);
  return listing;
}

Hash hash_of(const Listing& listing) {
  std::string names;
  for (const fs::path& file : listing.files) names += path_text(file) + '\0';
  return hash(names);
}

}  // namespace

std::string tidy(const fs::path& path) {
  std::string text = path_text(path);
  while (text.find("/./") != std::string::npos || text.find("//", 1) != std::string::npos) {
    text = text[0] + replace_all(text.substr(1), "//", "/");
    text = replace_all(text, "/./", "/");
  }
  return text.starts_with("./") && text.size() > 2 ? text.substr(2) : text;
}

Listing list_folder(const fs::path& folder) {
  return folder.filename() == kYamlFiles ? list_yaml_files(folder.parent_path())
                                         : FolderWalk().list(folder);
}

bool Snapshot::still_holds() const {
  try {
    if (is_folder) return hash_of(list_folder(path)) == contents;
    const std::optional<std::string> bytes = read_input(path);
    return contents == (bytes ? hash(*bytes) : Hash{});
  } catch (const Error&) {
    return false;
  }
}

void Workspace::supply(const fs::path& path, std::string text) {
  supplied_[tidy(path)] = std::move(text);
}

const Source* Workspace::find(const fs::path& path) {
  const std::string name = tidy(path);
  const File& file = files_.get(name, [&] {
    const auto supplied = supplied_.find(name);
    File read;
    try {
      std::optional<std::string> bytes =
          supplied != supplied_.end() ? supplied->second : read_input(name);
      if (!bytes) return read;
      read.contents = hash(*bytes);
      read.source = make_source(name, *std::move(bytes));
      if (rewrite) rewrite(*read.source);
    } catch (const Error& error) {
      read.faults = error.diagnostics();
    }
    return read;
  });
  if (!file.faults.empty()) throw Error(file.faults);
  return file.source ? &*file.source : nullptr;
}

const Source& Workspace::read(const fs::path& path) {
  const Source* source = find(path);
  if (source == nullptr) fail(Location{path_text(path)}, "there is no such file");
  return *source;
}

const Listing& Workspace::scan(const fs::path& folder) {
  return listings_.get(path_text(folder), [&] { return list_folder(folder); });
}

const Listing& Workspace::yaml_files_in(const fs::path& folder) {
  return scan(folder / kYamlFiles);
}

std::vector<Snapshot> Workspace::snapshots() const {
  std::vector<Snapshot> all;
  listings_.for_each([&](const std::string& path, const Listing& listing) {
    all.push_back({path, true, hash_of(listing)});
  });
  files_.for_each([&](const std::string& path, const File& file) {
    if (!supplied_.contains(path)) all.push_back({path, false, file.contents});
  });
  std::ranges::sort(all, {}, &Snapshot::path);
  return all;
}

}  // namespace shadergen::tool
