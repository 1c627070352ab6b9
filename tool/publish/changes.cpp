#include "publish/changes.hpp"

#include <algorithm>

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
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_, error)) {
      const std::string name = entry.path().filename().string();
      if (is_ownership_record(name) && name != record.filename()) {
        others_.emplace(name, Ownership::read(entry.path()));
      }
    }
    taking_over_ = request.takes_over && another_generator_wrote_here();
  }

  Changes plan() && {
    const auto& files = request_.files;
    std::vector<Verdict> verdicts(files.size());
    changes_.files.resize(files.size());
    parallel_for(files.size(), request_.jobs, [&](size_t i) {
      verdicts[i] = judge(files[i]);
      changes_.files[i] = {(folder_ / files[i].path).string(), false, hash(files[i].bytes)};
    });
    std::set<std::string_view> wanted;
    for (size_t i = 0; i < files.size(); ++i) {
      wanted.insert(files[i].path);
      if (verdicts[i].write) changes_.to_write.push_back(&files[i]);
      if (verdicts[i].own) changes_.after.add(files[i].path, changes_.files[i].contents);
      if (!verdicts[i].refusal.empty()) refuse(folder_ / files[i].path, verdicts[i].refusal);
    }
    for (const std::string& path : changes_.before.paths()) {
      if (!wanted.contains(path)) retire(path);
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
    const fs::path path = folder_ / file.path;
    const std::optional<std::string> old = try_read_file(path);
    if (old == file.bytes) {
      const bool generated =
          changes_.before.lists(file.path) || taking_over_ || other_owner(file.path, *old);
      return {.write = false, .own = generated && !inputs_.has_file(path)};
    }
    if (old) return {.refusal = why_not_replace(file.path, *old)};
    std::error_code error;
    if (fs::is_regular_file(path, error)) {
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
    std::error_code error;
    if (fs::symlink_status(place, error).type() == fs::file_type::not_found) {
      // Its folder may be left empty.
      if (error != std::errc::not_a_directory) changes_.to_remove.push_back(path);
      return;
    }
    const std::optional<std::string> old = try_read_file(place);
    if (!old || fs::is_symlink(place, error) || other_owner(path, *old)) return;
    const bool may_be_source = kind_of(path) != FileKind::other;
    if (changes_.before.matches(path, *old) ||
        (changes_.before.lacks_hash(path) && !may_be_source)) {
      changes_.to_remove.push_back(path);
    } else {
      changes_.warnings.push_back(
          {Severity::warning,
           {place.string()},
           "this is no longer an output, but it may hold your work, so it is not removed"});
    }
  }

  // A fault that many files share is said once.
  void refuse(const fs::path& path, std::string_view why) {
    constexpr size_t kMostNotes = 20;
    const auto same = std::ranges::find(changes_.refusals, why, &Diagnostic::text);
    if (same == changes_.refusals.end()) {
      changes_.refusals.push_back({.where = {path.string()}, .text = std::string(why)});
    } else if (same->notes.size() < kMostNotes) {
      same->notes.push_back({{path.string()}, "and this one"});
    }
  }

  const WriteRequest& request_;
  const fs::path& folder_;
  const InputFiles& inputs_;
  std::map<std::string, Ownership> others_;
  bool taking_over_ = false;
  Changes changes_;
};

}  // namespace

Changes plan_changes(const WriteRequest& request, const InputFiles& inputs) {
  return ChangePlanner(request, inputs).plan();
}

}  // namespace shadergen::tool
