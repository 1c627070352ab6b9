#pragma once

#include "base/diagnostic.hpp"
#include "base/source.hpp"

namespace shadergen::tool::lang {

// Values do not know where they stand, so their faults come with no place; `located` adds it.
template <typename... Args>
[[noreturn]] void fault(fmt::format_string<const Args&...> format, const Args&... args) {
  vfail({}, format, fmt::make_format_args(args...));
}

template <typename Action>
decltype(auto) located(Position where, const Action& action) {
  try {
    return action();
  } catch (Error& error) {
    if (error.diagnostics().front().where.file.empty()) error.move_to(where.locate());
    throw;
  }
}

}  // namespace shadergen::tool::lang
