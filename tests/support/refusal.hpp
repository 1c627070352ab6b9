#pragma once

#include <functional>
#include <shadergen/types.hpp>
#include <string>

namespace shadergen {

// The text of the Error that `action` throws, or "no error".
inline std::string refusal_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace shadergen
