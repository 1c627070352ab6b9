#include "driver/publish.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>

#include "base/parallel.hpp"
#include "driver/ownership.hpp"

namespace shadergen::tool {
namespace {

struct Changes {
  std::vector<const OutputFile*> to_write;
  OwnedFiles before;
  OwnedFiles after;
  std::vector<std::string> to_remove;
};

Changes changes_for(const Publication& publication) {
  const auto& files = publication.files;
  Changes changes{.before = read_ownership(ownership_path(publication.folder, publication.name))};
  std::vector<char> differs(files.size());
  parallel_for(files.size(), publication.jobs, [&](size_t i) {
    differs[i] = file_holds(publication.folder / files[i].path, files[i].bytes) ? 0 : 1;
  });
  for (size_t i = 0; i < files.size(); ++i) {
    if (differs[i] != 0) changes.to_write.push_back(&files[i]);
    changes.after.insert(files[i].path);
  }
  for (const std::string& path : changes.before) {
    if (publication.spare && publication.spare(path)) changes.after.insert(path);
    if (!changes.after.contains(path)) changes.to_remove.push_back(path);
  }
  return changes;
}

void check_replaceable(const Publication& publication, const OutputFile& file,
                       const std::vector<Observation>& inputs) {
  const fs::path path = publication.folder / file.path;
  const std::optional<std::string> old = try_read_file(path);
  if (!old) return;
  const Hash contents = hash(*old);
  for (const Observation& input : inputs) {
    std::error_code error;
    if (input.contents == contents && fs::equivalent(input.path, path, error)) {
      fail(Location{path.string()}, "an output would replace this input; choose another folder");
    }
  }
  const bool made_by_a_tool = old->empty() || path.extension() == ".spv" ||
                              path.extension() == ".bin" ||
                              old->find("by shadergen") != std::string::npos;
  if (!made_by_a_tool && !publication.replaces_foreign_files) {
    fail(Location{path.string()},
         "an output would replace this file, which shadergen did not write; move it, or choose "
         "another folder or --name");
  }
}

void remove_outputs(const Publication& publication, std::vector<std::string> paths) {
  if (paths.empty()) return;
  std::error_code error;
  // A kernel may have moved to another library that is built into the same folder.
  for (const fs::directory_entry& entry : fs::directory_iterator(publication.folder, error)) {
    if (!is_ownership_list(entry.path().filename().string()) ||
        entry.path() == ownership_path(publication.folder, publication.name)) {
      continue;
    }
    const OwnedFiles theirs = read_ownership(entry.path());
    std::erase_if(paths, [&](const std::string& path) { return theirs.contains(path); });
  }
  for (const fs::path path : paths) {
    fs::remove(publication.folder / path, error);
    if (error && error != std::errc::not_a_directory) {
      fail(Location{(publication.folder / path).string()}, "cannot remove the file: {}",
           error.message());
    }
    // rmdir takes only an empty folder, and never a link to one.
    for (fs::path folder = path.parent_path(); !folder.empty(); folder = folder.parent_path()) {
      if (rmdir((publication.folder / folder).c_str()) != 0) break;
    }
  }
}

void sweep_temporaries(const fs::path& root, const OwnedFiles& owned) {
  std::set<fs::path> folders{""};
  for (const fs::path path : owned) folders.insert(path.parent_path());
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

std::vector<std::string> stale_paths(const Publication& publication) {
  Changes changes = changes_for(publication);
  std::vector<std::string> paths;
  paths.reserve(changes.to_write.size());
  for (const OutputFile* file : changes.to_write) paths.push_back(file->path);
  for (const std::string& path : changes.to_remove) {
    std::error_code error;
    if (fs::exists(publication.folder / path, error)) paths.push_back(path);
  }
  return paths;
}

void publish(const Publication& publication, const std::vector<Observation>& inputs) {
  Changes changes = changes_for(publication);
  for (const OutputFile* file : changes.to_write) {
    if (!changes.before.contains(file->path)) check_replaceable(publication, *file, inputs);
  }
  // The list is widened first, so that whatever a killed build leaves is still known as ours.
  const fs::path list = ownership_path(publication.folder, publication.name);
  OwnedFiles both = changes.before;
  both.insert(changes.after.begin(), changes.after.end());
  sweep_temporaries(publication.folder, changes.before);
  write_if_changed(list, ownership_text(both));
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
  write_if_changed(list, ownership_text(changes.after));
}

}  // namespace shadergen::tool
