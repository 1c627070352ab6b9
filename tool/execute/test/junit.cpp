#include <algorithm>
#include <nlohmann/json.hpp>

#include "execute/test/report.hpp"

namespace shadergen::tool {
namespace {

// XML has no way to hold most control characters.
std::string escaped(std::string_view text) {
  std::string out;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < ' ' && c != '\n' && c != '\t') continue;
    const bool is_markup = std::string_view("<>&\"").find(c) != std::string_view::npos;
    out += is_markup ? fmt::format("&#{};", byte) : std::string(1, c);
  }
  return out;
}

// A message may quote a source file in another encoding.
std::string valid_utf8(const std::string& text) {
  using nlohmann::json;
  return json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
}

std::string outcome_of(const CaseResult& result, const SuiteResult& suite,
                       const CommandWords& command) {
  if (result.verdict == Verdict::passed) return "";
  if (result.verdict == Verdict::skipped)
    return fmt::format(R"(<skipped message="{}"/>)", escaped(result.skipped_because));
  Diagnostics messages = case_messages(result, command);
  if (messages.empty()) messages = suite.build_messages;
  std::string text;
  for (const Diagnostic& message : messages) text += render(message);
  return fmt::format(R"(<{0} message="{1}">{2}</{0}>)",
                     result.verdict == Verdict::failed ? "failure" : "error",
                     escaped(messages.empty() ? "" : messages[0].text), escaped(text));
}

std::string counts_of(const std::vector<const CaseResult*>& cases) {
  const auto count = [&](Verdict verdict) {
    return std::ranges::count(cases, verdict, &CaseResult::verdict);
  };
  return fmt::format(R"(tests="{}" failures="{}" errors="{}" skipped="{}")", cases.size(),
                     count(Verdict::failed), count(Verdict::spec_fault), count(Verdict::skipped));
}

}  // namespace

std::string junit_report(const SuiteResult& suite, const CommandWords& command) {
  std::string body;
  std::vector<const CaseResult*> all;
  for (const auto& [op, cases] : cases_by_op(suite)) {
    all.insert(all.end(), cases.begin(), cases.end());
    body += fmt::format("  <testsuite name=\"{}\" {}>\n", escaped(op), counts_of(cases));
    for (const CaseResult* result : cases) {
      body += fmt::format(
          "    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3f}\">{}</testcase>\n", escaped(op),
          escaped(result->title()), result->seconds, outcome_of(*result, suite, command));
    }
    body += "  </testsuite>\n";
  }
  return valid_utf8(
      fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                  "<testsuites name=\"{}\" {} time=\"{:.3f}\">\n{}</testsuites>\n",
                  escaped(suite.device), counts_of(all), suite.seconds, body));
}

}  // namespace shadergen::tool
