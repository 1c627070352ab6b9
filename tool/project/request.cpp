#include "project/request.hpp"

#include "cache/identity.hpp"
#include "project/calls/calls.hpp"

namespace shadergen::tool {

std::string Request::text() const {
  std::string out = compile.text() + (level_is_given ? " given" : "");
  const auto add = [&](char kind, std::string_view word) {
    out += fmt::format(" {}{}:{}", kind, word.size(), word);
  };
  for (const fs::path& path : inputs) {
    add('i', path_text(path));
    // Its calls start from the folder where it really lies.
    if (is_record(path)) add('r', path_text(real_path(path)));
  }
  for (const fs::path& path : include_dirs) add('I', path_text(path));
  for (const fs::path& path : only_files) add('f', path_text(path));
  for (const std::string& glob : only) add('g', glob);
  for (const std::string& glob : keep_level) add('k', glob);
  if (dialect != nullptr) add('d', dialect->name);
  for (const auto& [macro, value] : definitions) {
    add('D', fmt::format("{} {}={}", value.type_name(), macro.name, macro.value));
  }
  return out;
}

Cache open_cache(const Request& request) {
  return Cache(request.cache, generator_identity(request.toolchain));
}

}  // namespace shadergen::tool
