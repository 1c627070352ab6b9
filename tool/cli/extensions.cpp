#include <CLI/CLI.hpp>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "frontend/glsl/glsl.hpp"

namespace shadergen::cli {

Action declare_extensions(CLI::App& command) {
  const auto names = std::make_shared<std::vector<std::string>>();
  command.description("Print those of the named GLSL extensions that the compiler has, one a line");
  command.footer(
      "Example:\n"
      "  shadergen extensions GL_KHR_cooperative_matrix GL_EXT_bfloat16");
  command.add_option("NAME", *names, "An extension, as #extension names it")
      ->required()
      ->type_name("")
      ->check([](const std::string& name) {
        return tool::is_identifier(name) && name.starts_with("GL_")
                   ? ""
                   : fmt::format("'{}' is not an extension's name, which starts with GL_", name);
      });

  return [names] {
    for (const std::string& name : *names) {
      if (tool::glsl_has_extension(name)) print(name + '\n');
    }
    return kDone;
  };
}

}  // namespace shadergen::cli
