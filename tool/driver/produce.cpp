#include "driver/produce.hpp"

#include <atomic>
#include <chrono>
#include <ctime>

#include "base/parallel.hpp"
#include "cache/entry.hpp"
#include "driver/depfile.hpp"
#include "driver/history.hpp"
#include "driver/messages.hpp"
#include "driver/ownership.hpp"
#include "driver/report.hpp"

namespace shadergen::tool {

template <typename Archive>
void serialize(Archive& archive, Observation& value) {
  archive(value.path, value.is_folder, value.contents);
}

namespace {

// All that a successful build read and wrote. It goes by contents, as dates can stand still or
// run backwards.
struct Receipt {
  Hash settings;
  std::vector<Observation> inputs;
  std::vector<Observation> outputs;
  std::vector<std::string> dependencies;
  Diagnostics messages;

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(settings, inputs, outputs, dependencies, messages);
  }

  bool still_holds(unsigned jobs) const {
    std::atomic<bool> holds = true;
    parallel_for(inputs.size() + outputs.size(), jobs, [&](size_t i) {
      if (!holds) return;
      if (i < inputs.size()) {
        if (!inputs[i].still_holds()) holds = false;
      } else if (const Observation& output = outputs[i - inputs.size()];
                 hash_file(output.path) != output.contents) {
        holds = false;
      }
    });
    return holds;
  }
};

std::vector<Observation> written_files(const Publication& publication) {
  std::vector<Observation> outputs;
  outputs.reserve(publication.files.size() + 1);
  for (const OutputFile& file : publication.files) {
    outputs.push_back({(publication.folder / file.path).string(), false, hash(file.bytes)});
  }
  const fs::path list = ownership_path(publication.folder, publication.name);
  outputs.push_back({list.string(), false, hash_file(list).value_or(Hash{})});
  return outputs;
}

void report_stale(const Publication& publication, Diagnostics& messages) {
  constexpr size_t kMostPaths = 10;
  const std::vector<std::string> paths = stale_paths(publication);
  if (paths.empty()) return;
  Diagnostic fault{.where = {publication.folder.string()},
                   .text = fmt::format("{} file{} stale; build again without --check", paths.size(),
                                       paths.size() == 1 ? " is" : "s are")};
  for (const std::string& path : std::span(paths).first(std::min(paths.size(), kMostPaths))) {
    fault.notes.push_back({.text = path});
  }
  messages.push_back(std::move(fault));
}

// Older than any file saved from now on. Linux dates files by a clock that lags by up to a tick.
fs::file_time_type moment_before_now() {
  using namespace std::chrono;
#ifdef __linux__
  timespec now{};
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return file_clock::from_sys(sys_seconds{seconds{now.tv_sec}} + nanoseconds{now.tv_nsec - 1});
#else
  return file_clock::now();
#endif
}

void tell_build_system(const Destination& destination, const Receipt& receipt,
                       fs::file_time_type started) {
  if (!destination.depfile.empty()) {
    const std::string target =
        destination.stamp.empty() ? receipt.outputs.front().path : destination.stamp.string();
    write_if_changed(destination.depfile, depfile_text(target, receipt.dependencies));
  }
  if (destination.stamp.empty()) return;
  // With the date of the start, a file saved during the build is newer, and is not missed.
  write_if_changed(destination.stamp, "");
  std::error_code error;
  fs::last_write_time(destination.stamp, started, error);
  if (error)
    fail(Location{destination.stamp.string()}, "cannot date the file: {}", error.message());
}

}  // namespace

BuildResult produce(Context& context, const Destination& destination, const Recipe& recipe) {
  const auto started = moment_before_now();
  const Request& request = context.request;
  const std::string place = (fs::absolute(destination.folder) / destination.name).string();
  const Hash receipt_key = hash("receipt " + place);
  const Hash history_key = hash("history " + place);
  const Hash settings =
      hash(fmt::format("{} {} {} {}", fs::current_path().string(), destination.folder.string(),
                       recipe.settings, request.text()));

  if (auto last = get_entry<Receipt>(context.store, receipt_key);
      last && last->settings == settings && !destination.report &&
      last->still_holds(request.jobs)) {
    if (!destination.check) tell_build_system(destination, *last, started);
    return {std::move(last->messages), {"nothing changed"}};
  }

  const History history(context.store, history_key);
  Compilation compilation = recipe.compile(history.texts());
  Publication publication{
      .folder = destination.folder, .name = destination.name, .jobs = request.jobs};
  recipe.emit(compilation, publication);
  const bool failed = has_error(compilation.messages);

  BuildResult result{.messages = compilation.messages};
  if (destination.explain) result.explanation = history.explain(compilation);
  if (destination.report) result.report = cost_report(compilation);
  if (destination.check) {
    if (!failed) report_stale(publication, result.messages);
    return result;
  }
  if (!failed || publication.spare) {
    Receipt receipt{settings,
                    context.workspace.observations(),
                    {},
                    context.workspace.dependencies(),
                    compilation.messages};
    const FolderLock lock(destination.folder);
    publish(publication, receipt.inputs);
    if (!failed) {
      receipt.outputs = written_files(publication);
      tell_build_system(destination, receipt, started);
      put_entry(context.store, receipt_key, receipt);
      History::save(context.store, history_key, compilation);
    }
  }
  if (auto warning = context.store.finish()) result.messages.push_back(*std::move(warning));
  return result;
}

}  // namespace shadergen::tool
