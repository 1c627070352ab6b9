#include "builder/build.hpp"

#include <algorithm>

#include <fmt/ranges.h>
#include "profile/profile.hpp"

namespace shadergen::tool {
namespace {

std::string settings_of(const BuildOptions& options) {
  const CppOptions& cpp = options.emit.cpp;
  return fmt::format("build {} {} {} {} {} {} {} {}:{}", fmt::join(options.emit.kinds, ","),
                     options.emit.symbols, cpp.compress, cpp.portable, cpp.bin_file,
                     cpp.embed_source, options.cpp_namespace, path_text(options.profile),
                     options.profile_name);
}

std::optional<DeviceInfo> target_device(Workspace& workspace, const BuildOptions& options) {
  if (options.profile.empty()) return std::nullopt;
  return read_profile(workspace.read(options.profile), options.profile_name,
                      [&](const std::string& name) {
                        return workspace.find(options.profile.parent_path() / name);
                      });
}

// The compiler's, and an error for each kernel that the profile's device could not run.
Diagnostics messages_for(const Compilation& compilation, const std::optional<DeviceInfo>& device) {
  Diagnostics messages = compilation.messages;
  if (!device) return messages;
  std::ranges::move(check_library(compilation.library, *device), std::back_inserter(messages));
  return messages;
}

}  // namespace

BuildResult build(const Request& request, const BuildOptions& options) {
  const std::string& name = options.destination.name;
  check_name(name, {});
  Cache cache = open_cache(request);
  OutputFolder folder(options.destination, request, settings_of(options), cache);
  if (auto unchanged = folder.reuse_last_build()) return *std::move(unchanged);

  Workspace workspace;
  const std::optional<DeviceInfo> device = target_device(workspace, options);
  const LibraryOptions library{name, options.cpp_namespace.empty() ? name : options.cpp_namespace,
                               folder.history().texts()};

  Plan plan = make_plan(request, workspace, cache);
  const Compilation compilation = compile(std::move(plan), request, cache, library);
  const Diagnostics messages = messages_for(compilation, device);
  Outputs outputs = emit(compilation.library, options.emit, has_error(messages), request.jobs);
  return folder.publish(compilation, messages, std::move(outputs), workspace);
}

BuildResult until_settled(const std::function<BuildResult()>& build) {
  constexpr int kMostBuilds = 5;
  Diagnostics messages;  // of all the builds, as a warning about a file left behind comes only once
  for (int i = 0; i < kMostBuilds; ++i) {
    BuildResult result = build();
    std::erase_if(messages, [&](const Diagnostic& earlier) {
      return std::ranges::count(result.messages, earlier) != 0;
    });
    result.messages.insert(result.messages.begin(), messages.begin(), messages.end());
    if (!result.inputs_changed) return result;
    messages = std::move(result.messages);
  }
  fail(Location{}, "the inputs changed during each of {} builds; build again", kMostBuilds);
}

}  // namespace shadergen::tool
