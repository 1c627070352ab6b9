#include "publish/produce.hpp"

#include <algorithm>
#include <atomic>

#include "cache/entry.hpp"
#include "compile/history.hpp"
#include "compile/messages.hpp"
#include "compile/report.hpp"
#include "platform/parallel.hpp"
#include "publish/build_system.hpp"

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
  std::string record;  // of ownership
  Diagnostics messages;

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(settings, inputs, outputs, record, messages);
  }

  bool inputs_hold(unsigned jobs) const { return holds(inputs.size(), jobs); }
  bool still_holds(unsigned jobs) const { return holds(inputs.size() + outputs.size(), jobs); }

 private:
  bool holds(size_t count, unsigned jobs) const {
    std::atomic<bool> all = true;
    parallel_for(count, jobs, [&](size_t i) {
      if (!all) return;
      if (i < inputs.size()) {
        if (!inputs[i].still_holds()) all = false;
      } else if (const Observation& output = outputs[i - inputs.size()];
                 hash_file(output.path) != output.contents) {
        all = false;
      }
    });
    return all;
  }
};

// `files` have a `path` from `folder`.
std::vector<fs::path> paths_of(const auto& files, const fs::path& folder = {}) {
  std::vector<fs::path> paths;
  paths.reserve(files.size());
  for (const auto& file : files) paths.push_back(folder / file.path);
  return paths;
}

void report_stale(const Publication& publication, const Inputs& inputs, Diagnostics& messages) {
  constexpr size_t kMostPaths = 10;
  const std::vector<std::string> paths = stale_paths(publication, inputs);
  if (paths.empty()) return;
  Diagnostic fault{.where = {publication.folder.string()},
                   .text = fmt::format("{} file{} stale; build again without --check", paths.size(),
                                       paths.size() == 1 ? " is" : "s are")};
  for (const std::string& path : std::span(paths).first(std::min(paths.size(), kMostPaths))) {
    fault.notes.push_back({.text = path});
  }
  messages.push_back(std::move(fault));
}

void confirm_to_build_system(const Destination& destination, const Receipt& receipt,
                             fs::file_time_type started) {
  if (destination.depfile.empty() && destination.stamp.empty()) return;
  const Inputs inputs(receipt.inputs);
  const std::vector<fs::path> outputs = paths_of(receipt.outputs);
  check_depfile_and_stamp(destination, inputs, outputs);
  write_depfile(destination, inputs, outputs);
  date_stamp(destination, started);
}

// The stamp gets a date at which the outputs are known to be right: after all our writes, so that
// they cause no rerun, and before a last look at the inputs, so that no save is missed. Returns
// whether the inputs still held.
bool finish_stamp(const Destination& destination, const Receipt& receipt,
                  fs::file_time_type started, unsigned jobs) {
  date_stamp(destination, started);
  const auto finished = destination.stamp.empty() ? started : moment_between_writes();
  if (!receipt.inputs_hold(jobs)) return false;
  date_stamp(destination, finished);
  return true;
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

  std::optional<Receipt> last = get_entry<Receipt>(context.store, receipt_key);
  if (last && last->settings == settings && !destination.report &&
      last->still_holds(request.jobs)) {
    if (!destination.check) confirm_to_build_system(destination, *last, started);
    return {std::move(last->messages), {"nothing changed"}};
  }

  const History history(context.store, history_key);
  Compilation compilation = recipe.compile(history.texts());
  Publication publication{.folder = destination.folder,
                          .name = destination.name,
                          .last_record = last ? std::move(last->record) : "",
                          .jobs = request.jobs};
  recipe.emit(compilation, publication);
  const bool failed = has_error(compilation.messages);

  BuildResult result{.messages = compilation.messages};
  if (destination.explain) result.explanation = history.explain(compilation);
  if (destination.report) result.report = cost_report(compilation);
  Receipt receipt{.settings = settings,
                  .inputs = context.workspace.observations(),
                  .messages = compilation.messages};
  if (destination.check) {
    if (!failed) report_stale(publication, Inputs(receipt.inputs), result.messages);
    return result;
  }
  if (!failed || publication.spare) {
    const FolderLock lock(destination.folder);
    const Inputs inputs(receipt.inputs);
    check_depfile_and_stamp(destination, inputs, paths_of(publication.files, destination.folder));
    Published published = publish(publication, inputs);
    std::ranges::move(published.warnings, std::back_inserter(result.messages));
    if (!failed) {
      receipt.outputs = std::move(published.files);
      receipt.record = std::move(published.record);
      write_depfile(destination, inputs, paths_of(receipt.outputs));
      put_entry(context.store, receipt_key, receipt);
      History::save(context.store, history_key, compilation);
    }
  }
  if (auto warning = context.store.finish()) result.messages.push_back(*std::move(warning));
  if (!failed) result.inputs_changed = !finish_stamp(destination, receipt, started, request.jobs);
  return result;
}

BuildResult until_settled(const std::function<BuildResult()>& build) {
  constexpr int kMostBuilds = 5;
  Diagnostics messages;  // of all the builds, as a warning about a file left behind comes only once
  for (int i = 0; i < kMostBuilds; ++i) {
    BuildResult result = build();
    std::erase_if(messages, [&](const Diagnostic& earlier) {
      return std::ranges::count(result.messages, earlier) != 0;
    });
    result.messages.insert(result.messages.begin(), messages.begin(), messages.end());
    if (!result.inputs_changed) return result;
    messages = std::move(result.messages);
  }
  fail(Location{}, "the inputs changed during each of {} builds; build again", kMostBuilds);
}

}  // namespace shadergen::tool
