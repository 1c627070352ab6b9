#include "publish/changes.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "emit/cpp/names.hpp"
#include "platform/parallel.hpp"
#include "project/file_kind.hpp"

namespace shadergen::tool {
namespace {

// A compiler's product, or a file whose first line still says that edits to it will be lost.
bool is_disposable(std::string_view path, std::string_view bytes) {
  return path.ends_with(".spv") || path.ends_with(".bin") ||
         bytes.substr(0, bytes.find('\n')).find(emission::kNotice) != std::string_view::npos;
}

class ChangePlanner {
 public:
  ChangePlanner(const WriteRequest& request, const InputFiles& inputs)
      : request_(request), folder_(request.folder), inputs_(inputs) {
    const fs::path record = ownership_path(folder_, request.name);
    changes_.before = Ownership(try_read_file(record).value_or(request.last_record));
    if (inputs.has_file(record)) refuse(record, kReplacesInput);
    std::error_code error;
    for (const FolderEntry& entry : folder_entries(folder_, error)) {
      const std::string name = path_text(entry.path.filename());
      if (is_ownership_record(name) && name != record.filename()) {
        others_.emplace(name, Ownership::read(entry.path));
      }
    }
    taking_over_ = request.takes_over && another_generator_wrote_here();
  }

  Changes plan() && {
    const auto& files = request_.files;
    std::set<std::string_view> wanted;
    for (const OutputFile& file : files) wanted.insert(file.path);
    for (const std::string& path : changes_.before.paths()) {
      if (!wanted.contains(path)) retire(path);
    }
    for (const std::string& path : changes_.to_remove) removed_.emplace(to_lower(path), path);
    std::vector<Verdict> verdicts(files.size());
    changes_.files.resize(files.size());
    parallel_for(files.size(), request_.jobs, [&](size_t i) {
      verdicts[i] = judge(files[i]);
      changes_.files[i] = {path_text(folder_ / files[i].path), false, hash(files[i].bytes)};
    });
    for (size_t i = 0; i < files.size(); ++i) {
      if (verdicts[i].write) changes_.to_write.push_back(&files[i]);
      if (verdicts[i].own) changes_.after.add(files[i].path, changes_.files[i].contents);
      if (!verdicts[i].refusal.empty()) refuse(folder_ / files[i].path, verdicts[i].refusal);
    }
    return std::move(changes_);
  }

 private:
  static constexpr std::string_view kReplacesInput =
      "an output would replace this input; choose another folder";

  struct Verdict {
    bool write = true;
    bool own = true;
    std::string refusal;
  };

  bool another_generator_wrote_here() const {
    const auto& files = request_.files;
    return std::ranges::any_of(files, [&](const OutputFile& file) {
      // Where we have built before, the first file alone tells whether it has run since.
      const bool tells = &file == files.data() ||
                         (file.path.ends_with(".spv") && !changes_.before.lists(files[0].path));
      const auto old = tells ? try_read_file(folder_ / file.path) : std::nullopt;
      return old && !changes_.before.claims(file.path, *old) && !other_owner(file.path, *old);
    });
  }

  // The name of another library's record that claims the file.
  const std::string* other_owner(const std::string& path, std::string_view bytes) const {
    for (const auto& [name, record] : others_) {
      if (record.claims(path, bytes)) return &name;
    }
    return nullptr;
  }

  Verdict judge(const OutputFile& file) const {
    if (!can_name_a_file(file.path)) {
      return {.refusal =
                  "Windows keeps this name for a device or forbids it; rename the op or kernel"};
    }
    const fs::path path = folder_ / file.path;
    // Where letter case does not count, the file that is there may be one that is about to go.
    const auto namesake = removed_.find(to_lower(file.path));
    if (namesake != removed_.end() && file_id(path) == file_id(folder_ / namesake->second))
      return {};
    const std::optional<std::string> old = try_read_file(path);
    if (old == file.bytes) {
      const bool generated =
          changes_.before.lists(file.path) || taking_over_ || other_owner(file.path, *old);
      return {.write = false, .own = generated && !inputs_.has_file(path)};
    }
    if (old) return {.refusal = why_not_replace(file.path, *old)};
    if (file_exists(path)) {
      return {.refusal = "an output would replace this file, which cannot be read; move it"};
    }
    // A search passes over generated files only if it meets their record.
    if (kind_of(file.path) != FileKind::other && inputs_.has_folder(path.parent_path()) &&
        !inputs_.has_folder(folder_)) {
      return {.refusal = "the next build would take this output for input; choose another folder"};
    }
    return {};
  }

  std::string why_not_replace(const std::string& path, std::string_view old) const {
    if (inputs_.has_file(folder_ / path)) return std::string(kReplacesInput);
    // Some build systems make their declared outputs before they run the command.
    if (old.empty()) return {};
    const bool ours = changes_.before.claims(path, old);
    // Of the libraries that share a header, one has to be the first to write its new text.
    if (ours && kind_of(path) == FileKind::header) return {};
    if (const std::string* other = other_owner(path, old)) {
      return fmt::format(
          "an output would replace this file of another library; give each library its own folder, "
          "or delete that one's {} and files if it is no longer built",
          *other);
    }
    if (ours || taking_over_) return {};
    if (!changes_.before.lists(path)) {
      return "an output would replace this file, which shadergen did not write or has no record "
             "of; move or delete it, or choose another folder or --name";
    }
    return is_disposable(path, old) ? ""
                                    : "an output would replace this file, which has changed since "
                                      "shadergen wrote it; move or delete it";
  }

  // For a file of the last build that is no longer an output.
  void retire(const std::string& path) {
    const fs::path place = folder_ / path;
    if (inputs_.has_file(place)) return;
    const auto holds_it = [&](const std::string& folder) { return path.starts_with(folder); };
    const std::vector<std::string>& updated = request_.partial_folders;
    if (!updated.empty() && std::ranges::none_of(updated, holds_it)) {
      changes_.after.add_from(changes_.before, path);
      return;
    }
    const FileStatus status = link_status_of(place);
    if (status.type == FileType::missing) {
      // Its folder may be left empty.
      if (status.error == std::errc::no_such_file_or_directory) changes_.to_remove.push_back(path);
      return;
    }
    const std::optional<std::string> old = try_read_file(place);
    if (!old || status.type == FileType::link || other_owner(path, *old)) return;
    const bool may_be_source = kind_of(path) != FileKind::other;
    if (changes_.before.matches(path, *old) ||
        (changes_.before.lacks_hash(path) && !may_be_source)) {
      changes_.to_remove.push_back(path);
    } else {
      changes_.warnings.push_back(
          {Severity::warning,
           {path_text(place)},
           "this is no longer an output, but it may hold your work, so it is not removed"});
    }
  }

  // A fault that many files share is said once.
  void refuse(const fs::path& path, std::string_view why) {
    constexpr size_t kMostNotes = 20;
    const auto same = std::ranges::find(changes_.refusals, why, &Diagnostic::text);
    if (same == changes_.refusals.end()) {
      changes_.refusals.push_back({.where = {path_text(path)}, .text = std::string(why)});
    } else if (same->notes.size() < kMostNotes) {
      same->notes.push_back({{path_text(path)}, "and this one"});
    }
  }

  const WriteRequest& request_;
  const fs::path& folder_;
  const InputFiles& inputs_;
  std::map<std::string, Ownership> others_;
  std::map<std::string, std::string> removed_;  // by their paths in lower case
  bool taking_over_ = false;
  Changes changes_;
};

}  // namespace

Changes plan_changes(const WriteRequest& request, const InputFiles& inputs) {
  return ChangePlanner(request, inputs).plan();
}

}  // namespace shadergen::tool
