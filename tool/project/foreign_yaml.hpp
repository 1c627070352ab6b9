#pragma once

#include <functional>
#include <string_view>
#include <vector>

namespace shadergen::tool {

// For YAML that does not load as a spec: whether it is a spec with a mistake in it, and not another
// tool's file. It goes by the text, which may not even parse. `shaders` are the names that ops can
// have, and `has_shader` knows of those that are further off.
bool is_meant_as_spec(std::string_view text, const std::vector<std::string_view>& shaders,
                      const std::function<bool(std::string_view op)>& has_shader);

}  // namespace shadergen::tool
