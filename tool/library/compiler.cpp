#include <algorithm>
#include <shadergen/compiler.hpp>

#include "compile/compilation.hpp"
#include "emit/cpp/tables.hpp"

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

CompiledLibrary::CompiledLibrary(std::string tables, std::string warnings)
    : tables_(std::make_shared<const std::string>(std::move(tables))),
      warnings_(std::move(warnings)) {}

const LibraryInfo& CompiledLibrary::info() const { return tool::library_in(*tables_); }

Kernel CompiledLibrary::kernel() const {
  const List<KernelInfo>& kernels = info().kernels;
  if (kernels.size() == 1) return kernels[0];
  const std::span<const KernelInfo> all = kernels.span();
  if (std::ranges::count(all, Stage::compute, &KernelInfo::stage) == 1)
    return *std::ranges::find(all, Stage::compute, &KernelInfo::stage);
  detail::throw_miss("name one of the kernels", kernels,
                     [](const KernelInfo& kernel) { return kernel.name.view(); });
}

CompiledLibrary compile(const CompileRequest& request) {
  try {
    tool::Workspace workspace;
    for (const auto& [path, text] : request.files) workspace.supply(path, text);
    const tool::Compilation compilation = plan_and_compile(request_of(request), workspace);
    if (has_error(compilation.messages)) throw tool::Error(compilation.messages);
    std::string warnings;
    for (const tool::Diagnostic& message : compilation.messages) warnings += render(message);
    return {kernel_tables(compilation.library), std::move(warnings)};
  } catch (const tool::Error& error) {
    throw Error(error.what());
  }
}

}  // namespace shadergen
