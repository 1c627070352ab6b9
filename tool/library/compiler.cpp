#include "emit/cpp/tables.hpp"
#include "library/load.hpp"

namespace shadergen {
namespace {

tool::Request request_of(const CompileRequest& from) {
  tool::Request request{.inputs = {from.inputs.begin(), from.inputs.end()},
                        .include_dirs = {from.include_dirs.begin(), from.include_dirs.end()},
                        .only = from.only,
                        .compile = {.optimization = tool::parse_optimization(from.optimization),
                                    .vulkan_minor = tool::parse_vulkan_minor(from.target_env, {}),
                                    .debug = from.debug,
                                    .trusted = from.trusted}};
  request.cache.folder = from.cache_dir;
  if (!from.dialect.empty()) request.dialect = tool::parse_dialect(from.dialect, {});
  for (const auto& [name, value] : from.params) {
    request.definitions.push_back(tool::parse_definition(fmt::format("{}={}", name, value)));
  }
  return request;
}

}  // namespace

CompiledLibrary tool::load_library(const Compilation& compilation) {
  if (has_error(compilation.messages)) throw Error(compilation.messages);
  std::string warnings;
  for (const Diagnostic& message : compilation.messages) warnings += render(message);
  return {kernel_tables(compilation.library), std::move(warnings)};
}

CompiledLibrary::CompiledLibrary(std::string tables, std::string warnings)
    : tables_(std::make_shared<const std::string>(std::move(tables))),
      warnings_(std::move(warnings)) {}

const LibraryInfo& CompiledLibrary::info() const {
  return *reinterpret_cast<const LibraryInfo*>(tables_->data());
}

Kernel CompiledLibrary::kernel() const {
  const List<KernelInfo>& kernels = info().kernels;
  if (kernels.size() == 1) return kernels[0];
  detail::throw_miss("name one of the kernels", kernels,
                     [](const KernelInfo& kernel) { return kernel.name.view(); });
}

CompiledLibrary compile(const CompileRequest& request) {
  try {
    tool::Workspace workspace;
    for (const auto& [path, text] : request.files) workspace.supply(path, text);
    return load_library(plan_and_compile(request_of(request), workspace));
  } catch (const tool::Error& error) {
    throw Error(error.what());
  }
}

}  // namespace shadergen
