#pragma once

#include <set>

#include "reflect/module.hpp"
#include "shadergen/kernel.hpp"

namespace shadergen::tool::reflection {

Access join(Access first, Access second);

// What a module's code does with each of its global variables. Where a pointer goes somewhere that
// is not followed, the answer is all that the declaration allows.
class Usage {
 public:
  explicit Usage(const Module& module);

  Access access(uint32_t variable) const { return access_[variable]; }
  // The global variable that a pointer or an image comes from, or 0.
  uint32_t origin(uint32_t id) const { return id < origins_.size() ? origins_[id] : 0; }
  bool length_is_read(uint32_t variable) const { return measured_.contains(variable); }
  // The variables of each image and separate sampler that the code combines.
  const std::set<std::pair<uint32_t, uint32_t>>& sampled() const { return sampled_; }

 private:
  void follow(Instruction instruction);
  void account(Instruction instruction);
  void note(uint32_t id, Access access);
  bool is_opaque(uint32_t variable) const;
  bool is_writable(Instruction variable) const;

  const Module& module_;
  std::vector<uint32_t> origins_;
  std::vector<Access> access_;
  std::set<uint32_t> measured_;
  std::set<std::pair<uint32_t, uint32_t>> sampled_;
};

}  // namespace shadergen::tool::reflection
