#include "cli/console.hpp"

#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "cli/command.hpp"
#include "platform/terminal.hpp"

namespace shadergen::cli {
namespace {

bool wants_colour() {
  const char* refusal = std::getenv("NO_COLOR");
  return tool::stderr_is_terminal() && (refusal == nullptr || *refusal == '\0');
}

void to_stderr(std::string_view text) { tool::write_to_stream(stderr, text); }

}  // namespace

void print(std::string_view text) {
  if (!tool::write_to_stream(stdout, text)) {
    tool::fail(tool::Location{}, "cannot write to standard output: {}",
               std::generic_category().message(errno));
  }
}

int show(const tool::Diagnostics& messages) {
  const bool colour = wants_colour();
  for (const tool::Diagnostic& message : messages) to_stderr(render(message, colour));
  return has_error(messages) ? kFault : kDone;
}

int show(const tool::BuildResult& result, bool explain) {
  for (const std::string& line : result.explanation) {
    if (explain) to_stderr(fmt::format("explain: {}\n", line));
  }
  const int status = show(result.messages);
  if (!result.report.empty()) print(result.report);
  return status;
}

tool::Progress progress_line() {
  if (!tool::stderr_is_terminal()) return {};
  using Clock = std::chrono::steady_clock;
  return [shown = Clock::now()](size_t done, size_t total, std::string_view kernel) mutable {
    if (done == total) {
      to_stderr("\r\x1b[K");
    } else if (Clock::now() - shown > std::chrono::milliseconds(50)) {
      shown = Clock::now();
      to_stderr(fmt::format("\r\x1b[K[{}/{}] {:.60}", done, total, kernel));
    }
  };
}

}  // namespace shadergen::cli
