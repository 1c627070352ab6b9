#include "compile/module_cache.hpp"

#include "cache/entry.hpp"
#include "compile/optimize/optimize.hpp"
#include "reflect/reflect.hpp"

namespace shadergen::tool {
namespace {

struct StoredModule {
  Words spirv;
  std::string interface;
  std::string warning;

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(spirv, interface, warning);
  }
};

}  // namespace

Hash ModuleCache::key_of(const Words& unoptimized, const SourceFacts& facts,
                         const CompileOptions& options) {
  return combine(hash("module " + options.text() + " " + facts.text()),
                 hash(bytes_of(unoptimized)));
}

ModuleCache::Slot& ModuleCache::slot(Hash key) {
  return *slots_.get(key, [] { return std::make_unique<Slot>(); });
}

void ModuleCache::load(Hash key, Slot& into) const {
  if (into.finished) return;
  if (auto stored = get_entry<StoredModule>(cache_, key)) {
    into.finished = {std::make_shared<const CompiledModule>(
                         CompiledModule{std::move(stored->spirv), deserialize(stored->interface)}),
                     std::move(stored->warning)};
  }
}

std::optional<ModuleCache::Entry> ModuleCache::find(Hash key) {
  Slot& known = slot(key);
  const std::lock_guard lock(known.mutex);
  load(key, known);
  return known.finished;
}

const ModuleCache::Entry& ModuleCache::finish(Hash key, const Words& unoptimized,
                                              const SourceFacts& facts,
                                              const CompileOptions& options, CacheUse& cache_use) {
  Slot& known = slot(key);
  const std::lock_guard lock(known.mutex);
  load(key, known);
  if (known.finished) return *known.finished;
  cache_use = CacheUse::miss;
  std::optional<Optimized> optimized = optimize(unoptimized, options);
  if (!optimized) return known.finished.emplace();
  Interface interface = reflect(unoptimized, optimized->spirv, facts);
  put_entry(cache_, key, StoredModule{optimized->spirv, serialize(interface), optimized->warning});
  known.finished = {std::make_shared<const CompiledModule>(
                        CompiledModule{std::move(optimized->spirv), std::move(interface)}),
                    std::move(optimized->warning)};
  return *known.finished;
}

}  // namespace shadergen::tool
