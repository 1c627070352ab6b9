#include "builder/build.hpp"

#include <algorithm>

#include "compile/messages.hpp"
#include "emit/cross/cross.hpp"
#include "emit/source/sources.hpp"
#include "profile/profile.hpp"

namespace shadergen::tool {
namespace {

void add_files(std::vector<OutputFile> more, Publication& to) {
  std::ranges::move(more, std::back_inserter(to.files));
}

std::optional<DeviceInfo> target_device(Workspace& workspace, const BuildOptions& options) {
  if (options.profile.empty()) return std::nullopt;
  return read_profile(workspace.read(options.profile), options.profile_name,
                      [&](const std::string& name) {
                        return workspace.find(options.profile.parent_path() / name);
                      });
}

std::vector<OutputFile> other_languages(Library& library, const BuildOptions& options,
                                        unsigned jobs, Diagnostics& faults) {
  std::vector<OutputFile> files;
  for (const auto& [kind, language] :
       {std::pair("msl", CrossLanguage::msl), {"hlsl", CrossLanguage::hlsl}}) {
    if (!options.emit.contains(kind)) continue;
    std::ranges::move(cross_compile(library, language, jobs, faults), std::back_inserter(files));
  }
  return files;
}

void emit_library(const Library& library, const BuildOptions& options, Publication& to) {
  if (options.emit.contains("cpp") || options.emit.contains("hpp")) {
    add_files(emit_cpp(library, options.cpp), to);
    if (!options.emit.contains("cpp")) {
      std::erase_if(to.files, [](const OutputFile& file) { return !file.path.ends_with(".hpp"); });
    }
    // The first file is the depfile's target.
    std::ranges::stable_sort(to.files, {}, [&](const OutputFile& file) {
      return std::pair(file.path != library.name + ".cpp", file.path != library.name + ".hpp");
    });
  }
  if (options.emit.contains("json")) {
    to.files.push_back({library.name + ".json", emit_manifest(library)});
  }
}

void emit_each_kernel(const Compilation& compilation, const BuildOptions& options,
                      Publication& to) {
  if (options.emit.contains("spv")) {
    for (const BuiltKernel& kernel : compilation.kernels) {
      to.files.push_back({fmt::format("spv/{}.spv", kernel.planned->name),
                          std::string(bytes_of(kernel.module->spirv))});
    }
  }
  if (options.emit.contains("source")) add_files(source_files(compilation.kernels), to);
}

void emit_build(Compilation& compilation, const BuildOptions& options,
                const std::optional<DeviceInfo>& device, Publication& to) {
  Library library = library_of(compilation, options.embed_source);
  library.name = options.destination.name;
  library.cpp_namespace = options.cpp_namespace.empty() ? library.name : options.cpp_namespace;
  if (device) check_library(library, *device, compilation.messages);
  std::vector<OutputFile> translated =
      other_languages(library, options, to.jobs, compilation.messages);
  if (!has_error(compilation.messages)) {
    emit_library(library, options, to);
  } else if (options.keep_going) {
    // A kernel that failed loses its own files, which would be stale.
    to.spare = [](std::string_view path) {
      return std::ranges::none_of(std::array{"spv/", "source/", "msl/", "hlsl/"},
                                  [&](const char* folder) { return path.starts_with(folder); });
    };
  } else {
    return;
  }
  emit_each_kernel(compilation, options, to);
  add_files(std::move(translated), to);
}

}  // namespace

BuildResult build(Context& context, const BuildOptions& options) {
  check_name(options.destination.name, {});
  std::optional<DeviceInfo> device;
  return produce(
      context, options.destination,
      {.settings = fmt::format("build {} {} {} {} {} {} {}:{}", fmt::join(options.emit, ","),
                               options.cpp.compress, options.cpp.portable, options.cpp.bin_file,
                               options.embed_source, options.cpp_namespace,
                               options.profile.string(), options.profile_name),
       .compile =
           [&](const auto& likely_cached) {
             device = target_device(context.workspace, options);
             return compile_project(context, discover(context), usual_headers(context),
                                    likely_cached);
           },
       .emit = [&](Compilation& compilation,
                   Publication& to) { emit_build(compilation, options, device, to); }});
}

}  // namespace shadergen::tool
