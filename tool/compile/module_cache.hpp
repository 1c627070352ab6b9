#pragma once

#include "base/memo.hpp"
#include "compile/translate.hpp"
#include "spirv/source_facts.hpp"

namespace shadergen::tool {

// The stages after the front end, done once for each distinct unoptimised module.
class ModuleCache {
 public:
  struct Finished {
    ModulePtr module;     // null if the module is invalid
    std::string warning;  // the optimiser's, if it has one
  };

  explicit ModuleCache(Store& store) : store_(store) {}

  static Hash key_of(const Words& unoptimized, const SourceFacts& facts,
                     const CompileOptions& options);

  std::optional<Finished> find(Hash key);
  // Raises `work` if this call had to optimise. Throws Error for a module no host could dispatch.
  const Finished& finish(Hash key, const Words& unoptimized, const SourceFacts& facts,
                         const CompileOptions& options, Work& work);

 private:
  struct Slot {
    std::mutex mutex;
    std::optional<Finished> finished;
  };

  Slot& slot(Hash key);
  void load(Hash key, Slot& into) const;

  Store& store_;
  Memo<Hash, std::unique_ptr<Slot>> slots_;
};

}  // namespace shadergen::tool
