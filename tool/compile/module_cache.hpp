#pragma once

#include "base/memo.hpp"
#include "compile/jobs.hpp"
#include "spirv/source_facts.hpp"

namespace shadergen::tool {

// The stages after the front end, done once for each distinct unoptimised module.
class ModuleCache {
 public:
  struct Entry {
    ModulePtr module;     // null if the module is invalid
    std::string warning;  // the optimiser's, if it has one
  };

  explicit ModuleCache(Cache& cache) : cache_(cache) {}

  static Hash key_of(const Words& unoptimized, const SourceFacts& facts,
                     const CompileOptions& options);

  std::optional<Entry> find(Hash key);
  // Raises `cache_use` if this call had to optimise. Throws Error for a module no host could
  // dispatch.
  const Entry& finish(Hash key, const Words& unoptimized, const SourceFacts& facts,
                      const CompileOptions& options, CacheUse& cache_use);

 private:
  struct Slot {
    std::mutex mutex;
    std::optional<Entry> finished;
  };

  Slot& slot(Hash key);
  void load(Hash key, Slot& into) const;

  Cache& cache_;
  Memo<Hash, std::unique_ptr<Slot>> slots_;
};

}  // namespace shadergen::tool
