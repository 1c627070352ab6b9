#include "publish/output_folder.hpp"

#include <algorithm>

#include "compile/report.hpp"
#include "platform/file_clock.hpp"
#include "platform/folders.hpp"
#include "publish/build_system.hpp"
#include "publish/publish.hpp"

namespace shadergen::tool {
namespace {

// `files` have a `path` from `folder`.
std::vector<fs::path> paths_of(const auto& files, const fs::path& folder = {}) {
  std::vector<fs::path> paths;
  paths.reserve(files.size());
  for (const auto& file : files) paths.push_back(folder / file.path);
  return paths;
}

void report_stale(const WriteRequest& request, const InputFiles& inputs, Diagnostics& messages) {
  constexpr size_t kMostPaths = 10;
  const std::vector<std::string> paths = stale_paths(request, inputs);
  if (paths.empty()) return;
  Diagnostic fault{.where = {path_text(request.folder)},
                   .text = fmt::format("{} file{} stale; build again without --check", paths.size(),
                                       paths.size() == 1 ? " is" : "s are")};
  for (const std::string& path : std::span(paths).first(std::min(paths.size(), kMostPaths))) {
    fault.notes.push_back({.text = path});
  }
  messages.push_back(std::move(fault));
}

Hash key_for(std::string_view entry, const Destination& destination) {
  return hash(fmt::format("{} {}", entry,
                          path_text((fs::absolute(destination.folder) / destination.name))));
}

}  // namespace

OutputFolder::OutputFolder(const Destination& destination, const Request& request,
                           std::string_view settings, Cache& cache)
    : destination_(destination),
      cache_(cache),
      jobs_(request.jobs),
      started_(moment_before_now()),
      settings_(hash(fmt::format("{} {} {} {}", path_text(fs::current_path()),
                                 path_text(destination.folder), settings, request.text()))),
      receipt_key_(key_for("receipt", destination)),
      history_key_(key_for("history", destination)),
      last_(Receipt::load(cache, receipt_key_)) {}

std::optional<BuildResult> OutputFolder::reuse_last_build() const {
  if (!last_ || last_->settings != settings_ || destination_.report || !last_->inputs_hold(jobs_) ||
      !last_->outputs_hold(jobs_)) {
    return std::nullopt;
  }
  if (!destination_.check && !(destination_.depfile.empty() && destination_.stamp.empty())) {
    const InputFiles inputs(last_->inputs);
    const std::vector<fs::path> outputs = paths_of(last_->outputs);
    check_depfile_and_stamp(destination_, inputs, outputs);
    write_depfile(destination_, inputs, outputs);
    date_stamp(destination_, started_);
  }
  return BuildResult{last_->messages, {"nothing changed"}};
}

BuildResult OutputFolder::publish(const Compilation& compilation, Diagnostics messages,
                                  Outputs outputs, const Workspace& workspace) {
  std::ranges::move(outputs.messages, std::back_inserter(messages));
  const bool failed = has_error(messages);
  BuildResult result{.messages = messages};
  if (destination_.explain) result.explanation = history().explain(compilation);
  if (destination_.report) result.report = cost_report(compilation);

  Receipt receipt{
      .settings = settings_, .inputs = workspace.snapshots(), .messages = std::move(messages)};
  const WriteRequest request{.folder = destination_.folder,
                             .name = destination_.name,
                             .files = std::move(outputs.files),
                             .partial_folders = std::move(outputs.partial_folders),
                             .takes_over = destination_.takes_over,
                             .last_record = last_ ? last_->record : "",
                             .jobs = jobs_};
  if (destination_.check) {
    if (!failed) report_stale(request, InputFiles(receipt.inputs), result.messages);
    return result;
  }
  if (!failed || !request.partial_folders.empty()) {
    const FolderLock lock(destination_.folder);
    const InputFiles inputs(receipt.inputs);
    check_depfile_and_stamp(destination_, inputs, paths_of(request.files, destination_.folder));
    WriteResult written = write_outputs(request, inputs);
    std::ranges::move(written.warnings, std::back_inserter(result.messages));
    if (!failed) {
      receipt.outputs = std::move(written.files);
      receipt.record = std::move(written.record);
      write_depfile(destination_, inputs, paths_of(receipt.outputs));
      receipt.save(cache_, receipt_key_);
      BuildHistory::save(cache_, history_key_, compilation);
    }
  }
  if (auto warning = cache_.finish()) result.messages.push_back(*std::move(warning));
  if (!failed) result.inputs_changed = !finish_stamp(receipt);
  return result;
}

// The stamp gets a date at which the outputs are known to be right: after all our writes, so that
// they cause no rerun, and before a last look at the inputs, so that no save is missed.
bool OutputFolder::finish_stamp(const Receipt& receipt) const {
  date_stamp(destination_, started_);
  const auto finished = destination_.stamp.empty() ? started_ : moment_between_writes();
  if (!receipt.inputs_hold(jobs_)) return false;
  date_stamp(destination_, finished);
  return true;
}

}  // namespace shadergen::tool
