// The generator as a library, for a program that learns its shapes only at run time.
//
//   const auto library = shadergen::compile({.inputs = {"pool.wgsl"},
//                                            .params = {{"shape", "[2, 8, 9, 7]"}}});
//   shadergen::NamedArguments arguments(library.kernel());
//   device.record().dispatch(arguments.bind("x", x).bind("y", y), shadergen::Threads{n}).submit();
#pragma once

#include <map>
#include <memory>
#include <shadergen/kernel.hpp>
#include <string>
#include <vector>

namespace shadergen {

// The members mean what the flags of `shadergen build` do.
struct CompileRequest {
  std::vector<std::string> inputs;  // specs, shaders and folders
  // Text by path. It stands in for a file that an input, a spec or an include names.
  std::map<std::string, std::string> files;
  std::map<std::string, std::string> params;  // -D; a value is read as YAML
  std::vector<std::string> include_dirs;
  std::vector<std::string> only;
  std::string optimization = "auto";  // or "0", "1", "2" or "s"
  std::string target_env = "vulkan1.1";
  bool debug = false;
  bool trusted = false;
  std::string cache_dir;  // empty for none
  std::string dialect;    // as --dialect takes it, such as "jinja2"; empty to name none
};

// Its kernels are valid while it, or a copy of it, lives. Recorded commands do not need them.
class CompiledLibrary {
 public:
  CompiledLibrary(std::string tables, std::string warnings);

  const LibraryInfo& info() const;
  // Both throw an Error that lists the kernels: the first unless there is just one, or just
  // one of the compute stage.
  Kernel kernel() const;
  Kernel kernel(std::string_view name) const { return info().kernel(name); }
  const std::string& warnings() const { return warnings_; }

 private:
  std::shared_ptr<const std::string> tables_;
  std::string warnings_;
};

// Throws an Error with the messages that the command line would print. Any thread may call it.
CompiledLibrary compile(const CompileRequest& request);

}  // namespace shadergen
