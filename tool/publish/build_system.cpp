#include "publish/build_system.hpp"

#include <algorithm>

#include "project/ownership.hpp"
#include "publish/depfile.hpp"

namespace shadergen::tool {
namespace {

// Also for files that are not there yet.
fs::path place_of(const fs::path& path) { return real_path(follow_links(path)); }

// Deleting a file changes its folder's date. The files themselves would make a cycle in a build
// system that declares them as outputs.
std::set<std::string> output_folders(const Destination& destination,
                                     const std::vector<fs::path>& outputs) {
  std::set<std::string> folders;
  for (const fs::path& output : outputs) folders.insert(tidy(output.parent_path()));
  // Where the stamp is, the build system writes other files too.
  const auto busy = file_id(fs::absolute(destination.stamp).parent_path());
  std::erase_if(folders, [&](const std::string& folder) { return file_id(folder) == busy; });
  return folders;
}

}  // namespace

void check_depfile_and_stamp(const Destination& destination, const InputFiles& inputs,
                             const std::vector<fs::path>& outputs) {
  for (const auto& [flag, path] :
       {std::pair("--depfile", destination.depfile), {"--stamp", destination.stamp}}) {
    if (path.empty()) continue;
    if (inputs.has_file(path)) fail(Location{path_text(path)}, "{} names an input", flag);
    const fs::path real = place_of(path);
    const auto is_same = [&](const fs::path& output) {
      return output.filename() == real.filename() && place_of(output) == real;
    };
    if (std::ranges::any_of(outputs, is_same) ||
        is_same(ownership_path(destination.folder, destination.name))) {
      fail(Location{path_text(path)}, "{} names an output", flag);
    }
  }
  if (!destination.depfile.empty() && !destination.stamp.empty() &&
      place_of(destination.depfile) == place_of(destination.stamp) &&
      status_of(destination.stamp).type != FileType::other) {
    fail(Location{path_text(destination.stamp)}, "--depfile and --stamp name the same file");
  }
}

void write_depfile(const Destination& destination, const InputFiles& inputs,
                   const std::vector<fs::path>& outputs) {
  if (destination.depfile.empty()) return;
  std::set<std::string> dependencies = inputs.dependencies();
  if (destination.watch_outputs) dependencies.merge(output_folders(destination, outputs));
  const fs::path& target = destination.stamp.empty() ? outputs.front() : destination.stamp;
  write_if_changed(destination.depfile, depfile_text(path_text(target), dependencies));
}

void date_stamp(const Destination& destination, FileTime date) {
  const fs::path& stamp = destination.stamp;
  if (stamp.empty()) return;
  // Only the date matters, so a file that is there keeps its contents.
  if (!file_id(stamp) || folder_exists(stamp)) write_file(stamp, "");
  if (!file_exists(stamp)) return;
  const std::error_code error = set_file_date(stamp, date);
  if (error) fail(Location{path_text(stamp)}, "cannot date the file: {}", error.message());
}

}  // namespace shadergen::tool
