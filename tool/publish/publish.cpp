#include "publish/publish.hpp"

#include <algorithm>
#include <tuple>

#include "platform/parallel.hpp"
#include "publish/changes.hpp"

namespace shadergen::tool {
namespace {

void remove_outputs(const WriteRequest& request, const std::vector<std::string>& paths) {
  for (const fs::path path : paths) {
    if (const std::error_code error = remove_file(request.folder / path)) {
      fail(Location{path_text(request.folder / path)}, "cannot remove the file: {}",
           error.message());
    }
    for (fs::path folder = path.parent_path(); !folder.empty(); folder = folder.parent_path()) {
      if (!remove_empty_folder(request.folder / folder)) break;
    }
  }
}

void sweep_temporaries(const fs::path& root, const Ownership& owned) {
  std::set<fs::path> folders{""};
  for (const fs::path path : owned.paths()) folders.insert(path.parent_path());
  for (const fs::path& folder : folders) {
    std::error_code error;
    for (const FolderEntry& entry : folder_entries(root / folder, error)) {
      if (is_temporary(path_text(entry.path.filename()))) std::ignore = remove_file(entry.path);
    }
  }
}

}  // namespace

std::vector<std::string> stale_paths(const WriteRequest& request, const InputFiles& inputs) {
  const Changes changes = plan_changes(request, inputs);
  std::vector<std::string> paths;
  paths.reserve(changes.to_write.size());
  for (const OutputFile* file : changes.to_write) paths.push_back(file->path);
  for (const std::string& path : changes.to_remove) {
    if (file_id(request.folder / path)) paths.push_back(path);
  }
  return paths;
}

WriteResult write_outputs(const WriteRequest& request, const InputFiles& inputs) {
  Changes changes = plan_changes(request, inputs);
  if (!changes.refusals.empty()) throw Error(std::move(changes.refusals));
  // The record is widened first, so that whatever a killed build leaves is still known as ours.
  const fs::path record = ownership_path(request.folder, request.name);
  Ownership both = changes.before;
  for (const std::string& path : changes.after.paths()) both.add_from(changes.after, path);
  sweep_temporaries(request.folder, changes.before);
  write_if_changed(record, both.text());
  remove_outputs(request, changes.to_remove);

  // A build system takes a new .c or .cpp file to mean that all the rest is in place.
  const auto last = std::ranges::stable_partition(changes.to_write, [](const OutputFile* file) {
    return !file->path.ends_with(".c") && !file->path.ends_with(".cpp");
  });
  const auto write = [&](const OutputFile* file) {
    write_file(request.folder / file->path, file->bytes);
  };
  parallel_for(changes.to_write.size() - last.size(), request.jobs,
               [&](size_t i) { write(changes.to_write[i]); });
  std::ranges::for_each(last, write);

  WriteResult written{std::move(changes.files), changes.after.text(), std::move(changes.warnings)};
  write_if_changed(record, written.record);
  written.files.push_back({path_text(record), false, hash(written.record)});
  return written;
}

}  // namespace shadergen::tool
