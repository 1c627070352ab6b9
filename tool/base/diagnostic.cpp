#include "base/diagnostic.hpp"

#include <algorithm>
#include <array>

namespace shadergen::tool {
namespace {

struct SeverityStyle {
  std::string_view label;
  std::string_view colour;
};
constexpr std::array<SeverityStyle, 3> kSeverityStyles{
    {{"note", "1;36"}, {"warning", "1;35"}, {"error", "1;31"}}};

// Generated sources can have lines of any length.
constexpr size_t kExcerptWidth = 160;

std::string paint(std::string_view text, std::string_view code, bool colour) {
  return colour ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : std::string(text);
}

std::string excerpt(const Location& where, bool colour) {
  const size_t caret = std::min<size_t>(std::max(where.column, 1U) - 1, where.line_text.size());
  const size_t first = caret > kExcerptWidth ? caret - kExcerptWidth / 2 : 0;
  const std::string_view shown = std::string_view(where.line_text).substr(first, 2 * kExcerptWidth);
  std::string out = fmt::format("{:>5} | {}\n", where.line, shown);
  if (where.column == 0) return out;
  out += "      | ";
  for (const char c : shown.substr(0, caret - first)) {
    const bool continues_character = (static_cast<unsigned char>(c) & 0xC0) == 0x80;
    if (!continues_character) out += c == '\t' ? '\t' : ' ';
  }
  return out + paint("^", "1;32", colour) + '\n';
}

std::string render_one(Severity severity, const Location& where, std::string_view text,
                       bool colour) {
  std::string place = where.file.empty() ? "shadergen" : where.file;
  if (where.line != 0) place += fmt::format(":{}:{}", where.line, std::max(where.column, 1U));
  const SeverityStyle& style = kSeverityStyles[static_cast<size_t>(severity)];
  std::string out = fmt::format("{}: {}: {}\n", paint(place, "1", colour),
                                paint(style.label, style.colour, colour), text);
  if (!where.line_text.empty()) out += excerpt(where, colour);
  return out;
}

}  // namespace

bool has_error(const Diagnostics& messages) {
  return std::ranges::count(messages, Severity::error, &Diagnostic::severity) != 0;
}

Error::Error(Diagnostics all) : diagnostics_(std::move(all)) { render_all(); }

void Error::move_to(Location where) {
  diagnostics_.front().where = std::move(where);
  render_all();
}

void Error::add_note(Note note) {
  diagnostics_.front().notes.push_back(std::move(note));
  render_all();
}

void Error::render_all() {
  rendered_.clear();
  for (const Diagnostic& diagnostic : diagnostics_) rendered_ += render(diagnostic);
}

void vfail(Location where, fmt::string_view format, fmt::format_args args) {
  throw Error(Diagnostic{.where = std::move(where), .text = fmt::vformat(format, args)});
}

std::string render(const Diagnostic& diagnostic, bool colour) {
  std::string out = render_one(diagnostic.severity, diagnostic.where, diagnostic.text, colour);
  for (const Note& note : diagnostic.notes) {
    out += note.where.file.empty()
               ? fmt::format("  {}: {}\n", paint("note", "1;36", colour), note.text)
               : render_one(Severity::note, note.where, note.text, colour);
  }
  return out;
}

}  // namespace shadergen::tool
