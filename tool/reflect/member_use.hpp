#pragma once

#include <array>
#include <set>

#include "spirv/module.hpp"

namespace shadergen::tool::reflection {

// Which members of its uniform and push blocks a module's code may read, two levels deep.
class MemberUse {
 public:
  static constexpr uint32_t kAny = UINT32_MAX;

  explicit MemberUse(const spirv::Module& module);

  bool reaches(spirv::Id variable, uint32_t member, uint32_t inner = kAny) const;

 private:
  std::set<std::array<uint32_t, 3>> paths_;  // a variable and two indices
};

}  // namespace shadergen::tool::reflection
