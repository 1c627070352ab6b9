#include "builder/fixture.hpp"

namespace shadergen::tool {

Files files_under(const fs::path& folder) {
  Files files;
  std::error_code missing;
  for (const auto& entry : fs::recursive_directory_iterator(folder, missing)) {
    if (entry.is_regular_file()) {
      files[path_text(entry.path().lexically_relative(folder))] =
          hash(read_file(entry.path())).hex();
    }
  }
  return files;
}

std::string glsl(std::string_view body, std::string_view prelude) {
  return fmt::format(
      "#version 450\n\n{}\nlayout(binding = 0) buffer Y {{ float y[]; }}; void main() {{\n{}\n}}\n",
      prelude, body);
}

Build::Build() { fs::current_path(scratch.root()); }
Build::~Build() { fs::current_path(first_folder_); }

std::string Build::build() {
  try {
    const BuildResult result = run(request);
    explanation = result.explanation;
    std::string text;
    for (const Diagnostic& message : result.messages) text += render(message);
    return text;
  } catch (const Error& error) {
    return error.what();
  }
}

Files Build::clean_build() {
  remove_folder("clean");
  Request uncached = request;
  uncached.cache = {};
  const Destination usual = std::exchange(options.destination, {"clean", options.destination.name});
  error_of([&] { run(uncached); });
  options.destination = usual;
  return files_under("clean");
}

void Build::expect_fresh() {
  ASSERT_EQ(build(), "");
  EXPECT_EQ(files_under("out"), clean_build());
}

std::vector<std::string> Build::kernels() const {
  std::vector<std::string> names;
  for (const auto& file : files_under(options.destination.folder / "spv")) {
    names.push_back(fs::path(file.first).stem().string());
  }
  return names;
}

}  // namespace shadergen::tool
