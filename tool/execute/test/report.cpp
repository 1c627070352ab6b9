#include "execute/test/report.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace shadergen::tool {
namespace {

struct Tally {
  size_t passed = 0, failed = 0, skipped = 0;

  void add(Verdict verdict) {
    ++(verdict == Verdict::passed ? passed : verdict == Verdict::skipped ? skipped : failed);
  }
};

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

// "a, b, c and 9 more".
std::string some_of(const std::vector<std::string>& names) {
  constexpr size_t kMostNamed = 12;
  if (names.size() <= kMostNamed) return fmt::to_string(fmt::join(names, ", "));
  return fmt::format("{} and {} more", fmt::join(std::span(names).first(kMostNamed), ", "),
                     names.size() - kMostNamed);
}

std::string tally_text(const Tally& tally) {
  std::vector<std::string> parts{fmt::format("{} passed", tally.passed)};
  if (tally.failed != 0) parts.push_back(fmt::format("{} failed", tally.failed));
  if (tally.skipped != 0) parts.push_back(fmt::format("{} skipped", tally.skipped));
  return fmt::to_string(fmt::join(parts, ", "));
}

Note repeat_note(const CaseResult& result, CommandWords words) {
  words.insert(words.end(), {"--only", result.kernel, "--case", fmt::to_string(result.number)});
  if (result.subgroup_size != 0)
    words.insert(words.end(), {"--subgroup-size", fmt::to_string(result.subgroup_size)});
  return {.text = fmt::format("to repeat it, with --save DIR for its tensors: {}",
                              command_text(words))};
}

Tally tally_of(const SuiteResult& suite) {
  Tally tally;
  for (const CaseResult& result : suite.cases) tally.add(result.verdict);
  return tally;
}

Diagnostics own_messages(const CaseResult& result, const CommandWords& command) {
  Diagnostics messages = result.messages;
  for (Diagnostic& message : messages) {
    if (result.verdict != Verdict::spec_fault) {
      message.text = fmt::format("{}: {}", result.title(), message.text);
    } else if (result.number != 0) {
      message.notes.push_back({.text = fmt::format("in {}", result.title())});
    }
  }
  if (result.verdict == Verdict::failed && !messages.empty())
    messages.back().notes.push_back(repeat_note(result, command));
  return messages;
}

std::vector<Note> finding_notes(const CaseResult& result, const CommandWords& command) {
  return {{.text = fmt::format("in {}", result.title())}, repeat_note(result, command)};
}

std::string skipped_text(const SuiteResult& suite) {
  std::vector<std::pair<const CaseResult*, size_t>> groups;
  for (const CaseResult& result : suite.cases) {
    if (result.verdict != Verdict::skipped) continue;
    auto same = groups.rbegin();
    while (same != groups.rend() && same->first->kernel == result.kernel &&
           same->first->skipped_because != result.skipped_because)
      ++same;
    if (same != groups.rend() && same->first->kernel == result.kernel) {
      ++same->second;
    } else {
      groups.emplace_back(&result, 1);
    }
  }
  std::string text;
  for (const auto& [first, count] : groups) {
    text += fmt::format(
        "skipped {}: {}\n",
        count == 1 ? first->title() : fmt::format("{} in {} cases", first->kernel, count),
        first->skipped_because);
  }
  return text;
}

}  // namespace

std::vector<std::pair<std::string, std::vector<const CaseResult*>>> cases_by_op(
    const SuiteResult& suite) {
  std::vector<std::pair<std::string, std::vector<const CaseResult*>>> ops;
  std::map<std::string_view, size_t> places;
  for (const CaseResult& result : suite.cases) {
    const auto [place, is_new] = places.try_emplace(result.op, ops.size());
    if (is_new) ops.emplace_back().first = result.op;
    ops[place->second].second.push_back(&result);
  }
  return ops;
}

Diagnostics case_messages(const CaseResult& result, const CommandWords& command) {
  FindingLog findings;
  for (const auto& [key, finding] : result.findings)
    findings.add(key, finding, result.kernel, finding_notes(result, command));
  Diagnostics messages = findings.diagnostics();
  std::ranges::move(own_messages(result, command), std::back_inserter(messages));
  return messages;
}

Diagnostics SuiteMessages::add(std::span<const CaseResult> sizes) {
  std::vector<uint32_t> right_at;
  for (const CaseResult& result : sizes) {
    if (result.verdict == Verdict::passed) right_at.push_back(result.subgroup_size);
  }
  Diagnostics messages;
  for (const CaseResult& result : sizes) {
    for (const auto& [key, finding] : result.findings)
      findings_.add(key, finding, result.kernel, finding_notes(result, command_));
    // A finding is the cause of whatever else is wrong.
    if (result.messages.empty() || !result.findings.empty()) continue;
    const Location& place = result.messages[0].where;
    if (result.verdict == Verdict::spec_fault &&
        !faulty_places_.emplace(place.file, place.line, place.column).second)
      continue;
    std::ranges::move(own_messages(result, command_), std::back_inserter(messages));
    if (result.verdict == Verdict::failed && !right_at.empty())
      messages.back().notes.insert(messages.back().notes.end() - 1, assumes_size_note(right_at));
  }
  return messages;
}

Diagnostics SuiteMessages::at_end(const SuiteResult& suite) const {
  Diagnostics messages = findings_.diagnostics();
  if (const Tally tally = tally_of(suite); tally.passed + tally.failed == 0) {
    messages.push_back({.text = tally.skipped != 0
                                    ? "nothing was tested: every case was skipped"
                                    : "nothing was tested: no op has a 'test' section"});
  }
  return messages;
}

bool has_passed(const SuiteResult& suite) {
  const Tally tally = tally_of(suite);
  return tally.passed != 0 && tally.failed == 0 && !has_error(suite.build_messages);
}

std::string suite_summary(const SuiteResult& suite) {
  std::string text;
  std::set<std::string_view> kernels;
  for (const CaseResult& result : suite.cases) {
    if (!result.printed.empty())
      text += fmt::format("{} printed:\n{}", result.title(), result.printed);
    kernels.insert(result.kernel);
  }
  for (const auto& [op, cases] : cases_by_op(suite)) {
    Tally tally;
    for (const CaseResult* result : cases) tally.add(result->verdict);
    text += fmt::format("{}: {}\n", op, tally_text(tally));
  }
  text += skipped_text(suite);
  if (const size_t count = suite.untested_ops.size(); count != 0) {
    text += fmt::format("{} {} no test: {}\n", counted(count, "op"), count == 1 ? "has" : "have",
                        some_of(suite.untested_ops));
  }
  return text + fmt::format("{} of {} on {}: {}, in {:.2f} s\n",
                            counted(suite.cases.size(), "case"), counted(kernels.size(), "kernel"),
                            suite.device, tally_text(tally_of(suite)), suite.seconds);
}

}  // namespace shadergen::tool
