// Where the time of a recording went. See RecordOptions::trace.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace shadergen {

// A command, or the commands between `begin_label` and `end_label`.
struct TraceSpan {
  enum class Kind { dispatch, transfer, label };

  Kind kind = Kind::dispatch;
  std::string name;                           // the kernel's, "copy", "fill" or the label
  std::array<std::uint32_t, 3> workgroups{};  // zeros unless it is a direct dispatch
  std::uint32_t depth = 0;                    // how many labels enclose it
  double start = 0;                           // in microseconds since the first span's
  double microseconds = 0;
};

struct Trace {
  std::string device;
  std::vector<TraceSpan> spans;  // in the order recorded, so a label comes before its commands

  // For people. Spans with one name, grid and place among the labels share a row.
  std::string table() const;
  // In Chrome's trace event format, which Perfetto opens.
  std::string json() const;
};

}  // namespace shadergen
