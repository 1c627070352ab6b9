#pragma once

#include <map>
#include <span>

#include "project/request.hpp"
#include "project/workspace.hpp"
#include "template/dialects/expander.hpp"

namespace shadergen::tool {

// Finds the shader, or the header, that an op of a spec names. Once the input files are added, it
// works on any number of threads.
class SourceFinder {
 public:
  // `overrides` are the values of -D.
  SourceFinder(const Request& request, Workspace& workspace, Expander& expander,
               const lang::Bindings& overrides)
      : request_(request), workspace_(workspace), expander_(expander), overrides_(overrides) {}

  void add_shader(const fs::path& path);
  void add_header(const fs::path& path);
  // Of the input shaders, without their endings.
  std::vector<std::string_view> shader_names() const;

  // Looks beside the spec, among the inputs, then in the -I folders. Throws Error if there is no
  // such file, or more than one.
  const Source& source_of(const Op& op, const fs::path& spec_folder);
  // Whether an op of this name would find a shader or a .glslh file.
  bool has_shader(std::string_view name, const fs::path& spec_folder);
  // Looks in one folder alone.
  std::vector<fs::path> shaders_in(const fs::path& folder, const Op& op);

 private:
  using FilesByStem = std::multimap<std::string, fs::path>;

  static std::vector<fs::path> sources_among(const FilesByStem& inputs, const Op& op);
  std::vector<fs::path> sources_in(const fs::path& folder, const Op& op,
                                   std::span<const std::string_view> endings);
  std::vector<fs::path> find_sources(const Op& op, const fs::path& spec_folder,
                                     const FilesByStem& inputs,
                                     std::span<const std::string_view> endings);
  bool is_template(const Source& header, const Op& op);

  const Request& request_;
  Workspace& workspace_;
  Expander& expander_;
  const lang::Bindings& overrides_;
  FilesByStem shaders_;
  FilesByStem headers_;
};

}  // namespace shadergen::tool
