#pragma once

#include <map>

#include "compile/compilation.hpp"

namespace shadergen::tool {

// What went into each kernel of the last build into a folder.
class BuildHistory {
 public:
  BuildHistory(const Cache& cache, Hash key);

  // Of the kernels' expanded shaders.
  std::unordered_set<Hash> texts() const;
  // A line for each kernel that changed or had to be compiled, with the cause.
  std::vector<std::string> explain(const Compilation& compilation) const;

  static void save(Cache& cache, Hash key, const Compilation& compilation);

 private:
  struct Entry {
    std::string name;
    std::string options;
    std::vector<Hash> units;

    template <typename Archive>
    void serialize(Archive& archive) {
      archive(name, options, units);
    }
  };

  static std::string change_in(const Entry& old, const BuiltKernel& built);

  std::vector<Entry> entries_;
};

}  // namespace shadergen::tool
