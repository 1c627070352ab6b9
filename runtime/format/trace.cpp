#include "shadergen/trace.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <string_view>
#include <tuple>

#include "format/fault.hpp"
#include "format/number_text.hpp"

namespace shadergen {
namespace {

using detail::concat;
using detail::fixed_text;

std::string json_string(std::string_view text) {
  constexpr std::string_view kHex = "0123456789abcdef";
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' ') {
      quoted += {'\\', 'u', '0', '0', kHex[c >> 4], kHex[c & 15]};
    } else {
      quoted += c;
    }
  }
  return quoted + '"';
}

std::string grid_text(const TraceSpan& span) {
  const auto [x, y, z] = span.workgroups;
  return x == 0 ? "" : concat({x, " x ", y, " x ", z});
}

struct TraceRow {
  const TraceSpan* first = nullptr;
  std::size_t count = 0;
  double microseconds = 0;
  std::vector<std::size_t> inner;  // by their indices
};

// The first row stands for the whole recording.
std::vector<TraceRow> rows_of(const std::vector<TraceSpan>& spans) {
  std::vector<TraceRow> rows(1);
  std::map<std::tuple<std::size_t, TraceSpan::Kind, std::string_view, std::string>, std::size_t>
      known;
  std::vector<std::size_t> enclosing{0};
  for (const TraceSpan& span : spans) {
    enclosing.resize(std::min<std::size_t>(span.depth + 1, enclosing.size()));
    const auto [found, is_new] =
        known.try_emplace({enclosing.back(), span.kind, span.name, grid_text(span)}, rows.size());
    if (is_new) {
      rows[enclosing.back()].inner.push_back(rows.size());
      rows.push_back({.first = &span});
    }
    TraceRow& row = rows[found->second];
    ++row.count;
    row.microseconds += span.microseconds;
    rows[0].microseconds = std::max(rows[0].microseconds, span.start + span.microseconds);
    enclosing.push_back(found->second);
  }
  return rows;
}

std::string table_line(const std::array<std::string, 4>& numbers, std::string_view name) {
  constexpr std::array<std::size_t, 4> kWidths{10, 8, 7, 11};
  std::string line;
  for (std::size_t i = 0; i < numbers.size(); ++i)
    line.append(kWidths[i] - std::min(kWidths[i] - 1, numbers[i].size()), ' ') += numbers[i];
  return concat({line, "  ", name, "\n"});
}

}  // namespace

std::string Trace::table() const {
  const std::vector<TraceRow> rows = rows_of(spans);
  const double total = rows[0].microseconds;
  const auto share = [&](double part) {
    return fixed_text(total > 0 ? 100 * part / total : 0, 1) + '%';
  };
  std::string text = table_line({"us", "share", "count", "us each"}, concat({"on ", device}));
  double in_commands = 0;
  std::vector<std::size_t> pending(rows[0].inner.rbegin(), rows[0].inner.rend());
  while (!pending.empty()) {
    const TraceRow& row = rows[pending.back()];
    pending.pop_back();
    pending.insert(pending.end(), row.inner.rbegin(), row.inner.rend());
    if (row.first->kind != TraceSpan::Kind::label) in_commands += row.microseconds;
    const std::string grid = grid_text(*row.first);
    text += table_line(
        {fixed_text(row.microseconds, 1), share(row.microseconds), std::to_string(row.count),
         fixed_text(row.microseconds / static_cast<double>(row.count), 1)},
        concat({std::string(std::size_t{2} * row.first->depth, ' '), row.first->name,
                grid.empty() ? "" : ", ", grid}));
  }
  const double between = std::max(total - in_commands, 0.0);
  return text + table_line({fixed_text(between, 1), share(between)}, "between commands") +
         table_line({fixed_text(total, 1), share(total)}, "in all");
}

std::string Trace::json() const {
  constexpr std::string_view kCategories[] = {"dispatch", "transfer", "label"};
  std::string text = concat({R"({"displayTimeUnit":"ns","traceEvents":[)", "\n",
                             R"({"ph":"M","pid":1,"tid":1,"name":"process_name","args":{"name":)",
                             json_string(device), "}}"});
  // Both ends are rounded, and not the length, so that spans still nest.
  const auto rounded = [](double time) { return std::round(time * 1e3) / 1e3; };
  for (const TraceSpan& span : spans) {
    const std::string grid = grid_text(span);
    text += concat({",\n", R"({"ph":"X","pid":1,"tid":1,"name":)", json_string(span.name),
                    R"(,"cat":")", kCategories[static_cast<std::size_t>(span.kind)], R"(","ts":)",
                    fixed_text(span.start, 3), R"(,"dur":)",
                    fixed_text(rounded(span.start + span.microseconds) - rounded(span.start), 3),
                    grid.empty() ? "" : concat({R"(,"args":{"workgroups":")", grid, "\"}"}), "}"});
  }
  return text + "\n]}\n";
}

}  // namespace shadergen
