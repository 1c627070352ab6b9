#pragma once

#include <fmt/format.h>

#include <exception>
#include <string>
#include <utility>
#include <vector>

#include "base/source.hpp"

namespace shadergen::tool {

enum class Severity { note, warning, error };

struct Note {
  Location where;
  std::string text;

  friend bool operator==(const Note&, const Note&) = default;
};

struct Diagnostic {
  Severity severity = Severity::error;
  Location where;
  std::string text;
  std::vector<Note> notes;

  friend bool operator==(const Diagnostic&, const Diagnostic&) = default;
};

using Diagnostics = std::vector<Diagnostic>;

bool has_error(const Diagnostics& messages);

// The one way that a stage of the generator reports a fault.
class Error : public std::exception {
 public:
  explicit Error(Diagnostics all);
  explicit Error(Diagnostic one) : Error(Diagnostics{std::move(one)}) {}

  const char* what() const noexcept override { return rendered_.c_str(); }
  const Diagnostics& diagnostics() const { return diagnostics_; }

  // For a caller that knows more about the first diagnostic than the thrower did.
  void move_to(Location where);
  void add_note(Note note);

 private:
  void render_all();

  Diagnostics diagnostics_;
  std::string rendered_;
};

[[noreturn]] void vfail(Location where, fmt::string_view format, fmt::format_args args);

template <typename... Args>
[[noreturn]] void fail(Location where, fmt::format_string<const Args&...> format,
                       const Args&... args) {
  vfail(std::move(where), format, fmt::make_format_args(args...));
}

template <typename... Args>
[[noreturn]] void fail(Position where, fmt::format_string<const Args&...> format,
                       const Args&... args) {
  vfail(where.locate(), format, fmt::make_format_args(args...));
}

// "file:line:col: error: text", the source line with a caret under it, then the notes.
std::string render(const Diagnostic& diagnostic, bool colour = false);

}  // namespace shadergen::tool
