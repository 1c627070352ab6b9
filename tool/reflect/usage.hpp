#pragma once

#include <set>

#include "shadergen/kernel.hpp"
#include "spirv/module.hpp"

namespace shadergen::tool::reflection {

Access join(Access first, Access second);

// What a module's code does with each of its global variables. Where a pointer goes somewhere that
// is not followed, the answer is all that the declaration allows.
class Usage {
 public:
  explicit Usage(const spirv::Module& module);

  Access access(spirv::Id variable) const { return access_[variable]; }
  // The global variable that a pointer or an image comes from, or 0.
  spirv::Id origin(spirv::Id id) const { return id < origins_.size() ? origins_[id] : 0; }
  // Whether its declaration allows that.
  bool is_writable(spirv::OpVariable variable) const;
  bool length_is_read(spirv::Id variable) const { return measured_.contains(variable); }
  // The variables of each image and separate sampler that the code combines.
  const std::set<std::pair<spirv::Id, spirv::Id>>& sampled() const { return sampled_; }

 private:
  void trace_origin(spirv::Instruction instruction);
  void note_accesses(spirv::Instruction instruction);
  void note(spirv::Id id, Access access);
  void note_each(spirv::WordSpan ids, Access access);
  bool is_opaque(spirv::Id variable) const;

  const spirv::Module& module_;
  std::vector<spirv::Id> origins_;
  std::vector<Access> access_;
  std::set<spirv::Id> measured_;
  std::set<std::pair<spirv::Id, spirv::Id>> sampled_;
};

}  // namespace shadergen::tool::reflection
