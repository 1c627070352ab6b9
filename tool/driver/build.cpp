#include "driver/build.hpp"

#include <algorithm>

#include "driver/messages.hpp"
#include "driver/sources.hpp"

namespace shadergen::tool {
namespace {

void add_files(std::vector<OutputFile> more, Publication& to) {
  std::ranges::move(more, std::back_inserter(to.files));
}

void emit_library(const Compilation& compilation, const BuildOptions& options, Publication& to) {
  Library library = library_of(compilation, options.embed_source);
  library.name = options.destination.name;
  library.cpp_namespace = options.cpp_namespace.empty() ? library.name : options.cpp_namespace;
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

void emit_build(Compilation& compilation, const BuildOptions& options, Publication& to) {
  if (!has_error(compilation.messages)) {
    emit_library(compilation, options, to);
  } else if (options.keep_going) {
    // A kernel that failed loses its own files, which would be stale.
    to.spare = [](std::string_view path) {
      return !path.starts_with("spv/") && !path.starts_with("source/");
    };
  } else {
    return;
  }
  emit_each_kernel(compilation, options, to);
}

}  // namespace

BuildResult build(Context& context, const BuildOptions& options) {
  check_name(options.destination.name, {});
  return produce(context, options.destination,
                 {.settings = fmt::format("build {} {} {} {} {}", fmt::join(options.emit, ","),
                                          options.cpp.compress, options.cpp.portable,
                                          options.embed_source, options.cpp_namespace),
                  .compile =
                      [&](const auto& likely_cached) {
                        return compile_project(context, discover(context), usual_headers(context),
                                               likely_cached);
                      },
                  .emit = [&](Compilation& compilation,
                              Publication& to) { emit_build(compilation, options, to); }});
}

}  // namespace shadergen::tool
