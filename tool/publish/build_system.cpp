#include "publish/build_system.hpp"

#include <algorithm>

#include "project/ownership.hpp"
#include "publish/depfile.hpp"

namespace shadergen::tool {
namespace {

// Also for files that are not there yet.
fs::path real_path(const fs::path& path) {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(follow_links(path)), ignored);
}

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
    if (inputs.has_file(path)) fail(Location{path.string()}, "{} names an input", flag);
    const fs::path real = real_path(path);
    const auto is_same = [&](const fs::path& output) {
      return output.filename() == real.filename() && real_path(output) == real;
    };
    if (std::ranges::any_of(outputs, is_same) ||
        is_same(ownership_path(destination.folder, destination.name))) {
      fail(Location{path.string()}, "{} names an output", flag);
    }
  }
  std::error_code error;
  if (!destination.depfile.empty() && !destination.stamp.empty() &&
      real_path(destination.depfile) == real_path(destination.stamp) &&
      !fs::is_other(destination.stamp, error)) {
    fail(Location{destination.stamp.string()}, "--depfile and --stamp name the same file");
  }
}

void write_depfile(const Destination& destination, const InputFiles& inputs,
                   const std::vector<fs::path>& outputs) {
  if (destination.depfile.empty()) return;
  std::set<std::string> dependencies = inputs.dependencies();
  if (destination.watch_outputs) dependencies.merge(output_folders(destination, outputs));
  const fs::path& target = destination.stamp.empty() ? outputs.front() : destination.stamp;
  write_if_changed(destination.depfile, depfile_text(target.string(), dependencies));
}

void date_stamp(const Destination& destination, fs::file_time_type date) {
  const fs::path& stamp = destination.stamp;
  if (stamp.empty()) return;
  std::error_code error;
  // Only the date matters, so a file that is there keeps its contents.
  if (!file_id(stamp) || fs::is_directory(stamp, error)) write_file(stamp, "");
  if (!fs::is_regular_file(stamp, error)) return;
  fs::last_write_time(stamp, date, error);
  if (error) fail(Location{stamp.string()}, "cannot date the file: {}", error.message());
}

}  // namespace shadergen::tool
