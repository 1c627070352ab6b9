#include "emit/source/flatten.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "project/directives.hpp"
#include "template/dialects/shader_text.hpp"

namespace shadergen::tool {
namespace {

// The macro of an include guard around all of `code`, or "".
std::string_view guard_of(std::string_view code) {
  std::vector<std::string_view> lines = split(code, "\n");
  std::erase_if(lines, [](std::string_view line) { return trim(line).empty(); });
  if (lines.size() < 3) return {};
  const std::string_view guard = trim(after_directive(lines[0], "ifndef").value_or(""));
  const auto defined = identifiers_in(after_directive(lines[1], "define").value_or(""));
  if (defined.empty() || defined[0] != guard) return {};
  size_t depth = 1;
  for (const std::string_view line : std::span(lines).subspan(1)) {
    if (depth == 0 || (depth == 1 && after_directive(line, "el"))) return {};
    if (after_directive(line, "if")) ++depth;
    if (after_directive(line, "endif")) --depth;
  }
  return guard;
}

// Whether each unit is a header that its guard kept the compiler from reading again.
std::vector<bool> guarded_repeats(const SourceUnits& units) {
  std::map<const Expansion*, std::string> guards;
  std::set<std::string, std::less<>> undefined;
  std::vector<bool> repeats;
  for (const SourceUnit& unit : units) {
    const auto [guard, is_new] = guards.try_emplace(unit.text.get());
    repeats.push_back(!is_new);
    if (!is_new) continue;
    const std::string code = code_only(unit.text->output.text, Language::glsl);
    guard->second = guard_of(code);
    for (const std::string_view line : split(code, "\n")) {
      if (const auto name = after_directive(line, "undef")) undefined.emplace(trim(*name));
    }
  }
  for (size_t i = 0; i < units.size(); ++i) {
    const std::string& guard = guards[units[i].text.get()];
    if (guard.empty() || undefined.contains(guard)) repeats[i] = false;
  }
  return repeats;
}

// Follows the includes that the compiler made. It does not say which line asked for each, so where
// conditionals hid some of the lines that name a header, each of them gets it.
class Flattener {
 public:
  explicit Flattener(const SourceUnits& units)
      : units_(units), repeats_(guarded_repeats(units)), included_(units.size()) {
    for (size_t i = 1; i < units.size(); ++i) {
      const IncludeRequest& request = units[i].request;
      included_[request.from][{request.name, request.quoted}].push_back(i);
    }
  }

  // `readings` are units of one file.
  void append(const std::vector<size_t>& readings, std::string& out) {
    const SourceUnit& unit = units_[readings[0]];
    const std::string_view text = unit.text->output.text;
    const std::vector<IncludeLine> lines = include_lines(text);
    const auto name_in = [&](const IncludeLine& line) {
      return Name(line.name, text[line.end - 1] != '>');
    };
    std::map<Name, size_t> total;
    std::map<Name, size_t> passed;
    for (const IncludeLine& line : lines) ++total[name_in(line)];
    size_t copied = 0;
    for (const IncludeLine& line : lines) {
      const Name name = name_in(line);
      std::vector<size_t> headers = asked_for(readings, name, passed[name]++, total[name]);
      if (headers.empty()) continue;
      out += text.substr(copied, line.start - copied);
      copied = line.end;
      std::erase_if(headers, [&](size_t header) { return repeats_[header]; });
      if (!headers.empty()) append(headers, out);
      if (!out.ends_with('\n')) out += '\n';
    }
    out += text.substr(copied);
    if (out.size() > kMaxIncludedBytes) {
      fail(Location{unit.source->path}, "with its includes, the text passes the limit of {} MiB",
           kMaxIncludedBytes >> 20);
    }
  }

 private:
  using Name = std::pair<std::string_view, bool>;  // and whether it is quoted

  // The units that one of the `total` lines with this name may have asked for.
  std::vector<size_t> asked_for(const std::vector<size_t>& readings, const Name& name, size_t index,
                                size_t total) {
    std::vector<size_t> headers;
    for (const size_t reading : readings) {
      const std::vector<size_t>& all = included_[reading][name];
      if (all.size() == total) {
        headers.push_back(all[index]);
      } else {
        headers.insert(headers.end(), all.begin(), all.end());
      }
    }
    return headers;
  }

  const SourceUnits& units_;
  std::vector<bool> repeats_;
  std::vector<std::map<Name, std::vector<size_t>>> included_;  // by each unit
};

}  // namespace

std::string flattened(const SourceUnits& units) {
  std::string out;
  Flattener(units).append({0}, out);
  return out;
}

}  // namespace shadergen::tool
