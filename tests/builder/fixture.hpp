#pragma once

#include <gmock/gmock.h>

#include <map>

#include "builder/build.hpp"
#include "support/regex.hpp"
#include "support/scratch.hpp"

namespace shadergen::tool {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// The hash of each file, by its path.
using Files = std::map<std::string, std::string>;
Files files_under(const fs::path& folder);

// A kernel whose `body` is line 5, after `prelude` on line 3.
std::string glsl(std::string_view body, std::string_view prelude = "");

// Builds the folder "in" into "out", in a scratch folder that is the current one meanwhile.
class Build : public testing::Test {
 protected:
  Build();
  ~Build() override;

  void write(const fs::path& name, std::string_view text) const {
    scratch.write("in" / name, text);
  }
  // Gives the messages.
  std::string build();
  // What the same build gives with no cache and no earlier outputs.
  Files clean_build();
  void expect_fresh();
  std::vector<std::string> kernels() const;

  Scratch scratch;
  Request request{.inputs = {"in"}, .cache = {"cache"}};
  BuildOptions options{.destination = {.folder = "out", .explain = true},
                       .emit = {{"cpp", "spv", "source", "json"}}};
  std::function<BuildResult(const Request&)> run = [this](const Request& wanted) {
    return tool::build(wanted, options);
  };
  std::vector<std::string> explanation;

 private:
  fs::path first_folder_ = fs::current_path();
};

}  // namespace shadergen::tool
