#include "compile/messages.hpp"

#include <algorithm>
#include <map>

#include <fmt/ranges.h>
#include "template/lang/lang.hpp"

namespace shadergen::tool {
namespace {

constexpr size_t kMostMessages = 50;
constexpr size_t kMostNames = 3;
constexpr size_t kLongestValue = 40;

struct MessageGroup {
  Diagnostic message;
  std::vector<const Job*> jobs;
  size_t reworded = 0;
};

std::string parameters_of(const Variant& variant) {
  std::vector<std::string> shown;
  for (const auto& [name, value] : variant.params) {
    if (is_variants_name(name)) continue;
    std::string text = to_text(value);
    if (text.size() > kLongestValue) text = text.substr(0, kLongestValue) + "...";
    shown.push_back(fmt::format("{}={}", name, text));
  }
  return shown.empty() ? "" : fmt::format(" ({})", fmt::join(shown, ", "));
}

std::string variants_note(const MessageGroup& group) {
  const Variant& first = *group.jobs[0]->variant;
  if (group.jobs.size() == 1)
    return fmt::format("in variant {}{}", first.name, parameters_of(first));
  std::string text =
      fmt::format("in {} variants: {}{}", group.jobs.size(), first.name, parameters_of(first));
  for (size_t i = 1; i < std::min(group.jobs.size(), kMostNames); ++i) {
    text += ", " + group.jobs[i]->variant->name;
  }
  if (group.jobs.size() > kMostNames)
    text += fmt::format(" and {} more", group.jobs.size() - kMostNames);
  if (group.reworded != 0) text += fmt::format("; the wording differs for {}", group.reworded);
  return text;
}

bool may_be_misread(const MessageGroup& group) {
  const Job& job = *group.jobs[0];
  return group.message.severity == Severity::error && job.owner->language == Language::glsl &&
         !job.dialect_is_named && group.message.where.line_text.find("{{") != std::string::npos &&
         !group.message.text.ends_with(kNameTheDialect);
}

}  // namespace

Diagnostics gather_messages(const Plan& plan, const std::vector<JobResult>& results) {
  // One mistake is worded by each variant's types and values, so its place is what identifies it:
  // the line, and how many of the variant's messages have been about that line.
  using Place = std::tuple<Severity, std::string, uint32_t>;
  std::map<std::pair<Place, size_t>, size_t> index;
  std::vector<MessageGroup> groups;
  for (size_t i = 0; i < plan.jobs.size(); ++i) {
    std::map<Place, size_t> earlier;
    const auto add = [&](const Diagnostic& message) {
      const Place place{message.severity, message.where.file, message.where.line};
      const auto [found, is_new] = index.try_emplace({place, earlier[place]++}, groups.size());
      if (is_new) groups.push_back({message});
      MessageGroup& group = groups[found->second];
      group.jobs.push_back(&plan.jobs[i]);
      group.reworded += message.text == group.message.text ? 0 : 1;
    };
    std::ranges::for_each(plan.jobs[i].diagnostics, add);
    if (!results.empty()) std::ranges::for_each(results[i].diagnostics, add);
  }
  // Errors come last, where a log's reader looks, and are the last to be cut.
  std::ranges::stable_sort(groups, {}, [](const auto& group) { return group.message.severity; });

  Diagnostics messages = plan.notices;
  std::map<Severity, size_t> counts;
  for (MessageGroup& group : groups) {
    if (++counts[group.message.severity] > kMostMessages) continue;
    if (may_be_misread(group)) {
      group.message.notes.push_back(
          {.text = fmt::format("'{{{{' can be GLSL or template markup; if it was misread, {}",
                               kNameTheDialect)});
    }
    if (group.message.severity != Severity::note)
      group.message.notes.push_back({.text = variants_note(group)});
    messages.push_back(std::move(group.message));
  }
  size_t cut = 0;
  for (const auto& entry : counts) cut += entry.second - std::min(entry.second, kMostMessages);
  if (cut != 0)
    messages.push_back({Severity::note, {}, fmt::format("{} more messages are not shown", cut)});
  return messages;
}

}  // namespace shadergen::tool
