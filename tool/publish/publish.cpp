#include "publish/publish.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>

#include "platform/parallel.hpp"
#include "publish/changes.hpp"

namespace shadergen::tool {
namespace {

void remove_outputs(const Publication& publication, const std::vector<std::string>& paths) {
  std::error_code error;
  for (const fs::path path : paths) {
    fs::remove(publication.folder / path, error);
    if (error) {
      fail(Location{(publication.folder / path).string()}, "cannot remove the file: {}",
           error.message());
    }
    // rmdir takes only an empty folder, and never a link to one.
    for (fs::path folder = path.parent_path(); !folder.empty(); folder = folder.parent_path()) {
      if (rmdir((publication.folder / folder).c_str()) != 0) break;
    }
  }
}

void sweep_temporaries(const fs::path& root, const Ownership& owned) {
  std::set<fs::path> folders{""};
  for (const fs::path path : owned.paths()) folders.insert(path.parent_path());
  for (const fs::path& folder : folders) {
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(root / folder, error)) {
      if (is_temporary(entry.path().filename().string())) fs::remove(entry.path(), error);
    }
  }
}

}  // namespace

FolderLock::FolderLock(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail(Location{folder.string()}, "cannot make the folder: {}", error.message());
  descriptor_ = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  // Where the file system has no locks, each file is still replaced whole.
  if (descriptor_ >= 0) flock(descriptor_, LOCK_EX);
}

FolderLock::~FolderLock() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::vector<std::string> stale_paths(const Publication& publication, const Inputs& inputs) {
  const Changes changes = plan_changes(publication, inputs);
  std::vector<std::string> paths;
  paths.reserve(changes.to_write.size());
  for (const OutputFile* file : changes.to_write) paths.push_back(file->path);
  for (const std::string& path : changes.to_remove) {
    if (file_id(publication.folder / path)) paths.push_back(path);
  }
  return paths;
}

Published publish(const Publication& publication, const Inputs& inputs) {
  Changes changes = plan_changes(publication, inputs);
  if (!changes.refusals.empty()) throw Error(std::move(changes.refusals));
  // The record is widened first, so that whatever a killed build leaves is still known as ours.
  const fs::path record = ownership_path(publication.folder, publication.name);
  Ownership both = changes.before;
  for (const std::string& path : changes.after.paths()) both.add_from(changes.after, path);
  sweep_temporaries(publication.folder, changes.before);
  write_if_changed(record, both.text());
  remove_outputs(publication, changes.to_remove);

  // A build system takes a new .cpp file to mean that all the rest is in place.
  const auto last = std::ranges::stable_partition(
      changes.to_write, [](const OutputFile* file) { return !file->path.ends_with(".cpp"); });
  const auto write = [&](const OutputFile* file) {
    write_file(publication.folder / file->path, file->bytes);
  };
  parallel_for(changes.to_write.size() - last.size(), publication.jobs,
               [&](size_t i) { write(changes.to_write[i]); });
  std::ranges::for_each(last, write);

  Published published{std::move(changes.files), changes.after.text(), std::move(changes.warnings)};
  write_if_changed(record, published.record);
  published.files.push_back({record.string(), false, hash(published.record)});
  return published;
}

}  // namespace shadergen::tool
