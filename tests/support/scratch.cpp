#include "support/scratch.hpp"

#include <random>

#include "base/diagnostic.hpp"

namespace shadergen::tool {

Scratch::Scratch() {
  do {
    root_ = fs::temp_directory_path() / fmt::format("shadergen-test-{:x}", std::random_device{}());
  } while (!fs::create_directory(root_));
}

Scratch::~Scratch() { remove_folder(root_); }

fs::path Scratch::write(const fs::path& name, std::string_view bytes) const {
  write_file(root_ / name, bytes);
  return root_ / name;
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace shadergen::tool
