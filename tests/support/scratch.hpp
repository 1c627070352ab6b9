#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "platform/files.hpp"

namespace shadergen::tool {

// A folder that lasts as long as a test.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  const fs::path& root() const { return root_; }
  fs::path operator/(const fs::path& name) const { return root_ / name; }
  fs::path write(const fs::path& name, std::string_view bytes) const;
  std::string read(const fs::path& name) const { return read_file(root_ / name); }

 private:
  fs::path root_;
};

// The rendered Error that `action` throws, or "no error".
std::string error_of(const std::function<void()>& action);

}  // namespace shadergen::tool
