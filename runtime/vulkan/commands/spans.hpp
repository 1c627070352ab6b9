#pragma once

#include "shadergen/commands.hpp"

namespace shadergen::detail {

class Recording;

// Marks parts of a recording: with labels for a graphics debugger, and with timestamps if it is
// traced.
class Spans {
 public:
  Spans(Recording& recording, bool traced);

  // Records one command, which `record` must do without throwing.
  void around(TraceSpan::Kind kind, const char* name,
              const std::array<std::uint32_t, 3>& workgroups, const auto& record) {
    if (marks_commands_) [[unlikely]]
      open(kind, name, workgroups);
    record();
    if (marks_commands_) [[unlikely]]
      close();
  }
  void open(TraceSpan::Kind kind, const char* name, const std::array<std::uint32_t, 3>& workgroups);
  void close();
  bool any_open() const { return !open_.empty(); }

  // Of the recording's latest run, which must have finished.
  Trace trace() const;

 private:
  struct TimedSpan {
    TraceSpan span;
    Timestamp from, to;
  };

  Recording& recording_;
  const bool traced_;
  const bool marks_commands_;
  std::vector<TimedSpan> spans_;   // if it is traced
  std::vector<std::size_t> open_;  // their places there, innermost last
};

}  // namespace shadergen::detail
