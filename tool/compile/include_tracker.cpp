#include "compile/include_tracker.hpp"

#include <algorithm>
#include <charconv>

#include "base/text.hpp"
#include "project/directives.hpp"
#include "project/headers.hpp"
#include "project/include_graph.hpp"

namespace shadergen::tool {
namespace {

// The compiler does not say which line asked for a header, so this is the first that names it.
size_t offset_of_include(const SourceUnit& from, std::string_view name) {
  for (const IncludeLine& line : include_lines(from.text->output.text)) {
    if (line.name == name) return line.start;
  }
  return 0;
}

std::vector<Note> chain_to(const SourceUnits& units, size_t unit, size_t offset) {
  constexpr size_t kLongestChain = 10;
  std::vector<Note> notes;
  while (notes.size() < kLongestChain) {
    std::ranges::move(units[unit].text->include_chain(offset), std::back_inserter(notes));
    if (unit == 0) break;
    const IncludeRequest& request = units[unit].request;
    unit = request.from;
    offset = offset_of_include(units[unit], request.name);
    notes.push_back({units[unit].text->position_of(offset).locate(), "included from here"});
  }
  return notes;
}

// The compiler counts from the last `#line` before it, such as the one after a recorded call's
// macros.
size_t start_of_line(const Source& source, uint32_t line) {
  constexpr std::string_view kDirective = "\n#line ";
  const std::string_view text = source.text;
  size_t start = source.offset_of_line(line);
  for (size_t at = text.find(kDirective); at < text.size(); at = text.find(kDirective, at + 1)) {
    uint32_t number = UINT32_MAX;
    std::from_chars(text.data() + at + kDirective.size(), text.data() + text.size(), number);
    size_t end = at;
    for (uint64_t n = number; n <= line && end < text.size(); ++n) end = text.find('\n', end + 1);
    if (number <= line && end < text.size()) start = end + 1;
  }
  return start;
}

// glslang gives no column, but opens most messages with the token at fault, in quotes.
size_t offset_in(const Source& text, const Location& where, std::string_view message) {
  const size_t start =
      where.column != 0 ? text.offset_of_line(where.line) : start_of_line(text, where.line);
  if (where.column != 0) return std::min(start + where.column - 1, text.text.size());
  const std::string_view rest = std::string_view(text.text).substr(start);
  const std::string_view line = rest.substr(0, rest.find('\n'));
  if (message.starts_with('\'')) {
    const size_t found = line.find(message.substr(1, message.find('\'', 1) - 1));
    if (found != std::string_view::npos) return start + found;
  }
  return start + line.size() - trim_left(line).size();
}

// Returns the include chain.
std::vector<Note> move_to_template(Location& where, std::string_view message,
                                   const SourceUnits& units) {
  const size_t unit = unit_number(where.file).value_or(where.file.empty() ? 0 : units.size());
  if (unit >= units.size()) return {};
  if (where.line == 0) {
    where = {units[unit].source->path};
    return {};
  }
  const size_t offset = offset_in(units[unit].text->output, where, message);
  where = units[unit].text->position_of(offset).locate();
  return chain_to(units, unit, offset);
}

}  // namespace

IncludeTracker::IncludeTracker(const Job& job, const Project& project)
    : job_(job), project_(project), units_{{{}, job.owner->source, job.text}} {}

void IncludeTracker::restart() {
  units_.resize(1);
  bytes_ = 0;
}

const SourceUnit& IncludeTracker::include(const IncludeRequest& request) {
  const auto refuse = [&](std::string text) {
    const SourceUnit& from = units_[request.from];
    const size_t offset = offset_of_include(from, request.name);
    throw Error(Diagnostic{.where = from.text->position_of(offset).locate(),
                           .text = std::move(text),
                           .notes = chain_to(units_, request.from, offset)});
  };
  size_t depth = 0;
  for (size_t unit = request.from; unit != 0; unit = units_[unit].request.from) ++depth;
  if (depth >= kMaxIncludeDepth) {
    refuse(fmt::format("includes nest deeper than the limit of {}", kMaxIncludeDepth));
  }
  if (units_.size() > kMaxIncludes || bytes_ > kMaxIncludedBytes) {
    refuse(fmt::format("the kernel includes more than the limit of {} files or {} MiB",
                       kMaxIncludes, kMaxIncludedBytes >> 20));
  }
  const Source* source = find_header(project_, job_, *units_[request.from].source, request);
  if (source == nullptr) {
    refuse(fmt::format("cannot find '{}'; add its folder with -I", request.name));
  }
  ExpansionPtr& text = expanded_[source];
  units_.push_back({request, source});
  try {
    if (!text) text = expand_header(project_, job_, *source, request);
  } catch (Error& error) {
    const size_t offset = offset_of_include(units_[request.from], request.name);
    error.add_note({units_[request.from].text->position_of(offset).locate(), "included from here"});
    for (Note& note : chain_to(units_, request.from, offset)) error.add_note(std::move(note));
    units_.pop_back();
    throw;
  }
  bytes_ += text->output.text.size();
  units_.back().text = text;
  return units_.back();
}

Diagnostic in_template(Diagnostic message, const SourceUnits& units) {
  for (Note& note : message.notes) {
    if (!note.where.file.empty()) move_to_template(note.where, "", units);
  }
  const std::vector<Note> chain = move_to_template(message.where, message.text, units);
  message.notes.insert(message.notes.begin(), chain.begin(), chain.end());
  if (message.where.line_text.find("\u00A0") != std::string::npos) {
    message.notes.push_back({.text = "this line holds a no-break space, as pasted text can"});
  }
  return message;
}

Position template_position(const SourceUnit& unit, uint32_t line) {
  return unit.text->position_of(offset_in(unit.text->output, {.line = line}, ""));
}

}  // namespace shadergen::tool
