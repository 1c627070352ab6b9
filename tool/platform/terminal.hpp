#pragma once

namespace shadergen::tool {

// Whether stderr is a terminal that takes escape sequences.
bool stderr_is_terminal();

}  // namespace shadergen::tool
