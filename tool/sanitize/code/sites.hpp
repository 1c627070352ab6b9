#pragma once

#include <vector>

#include "sanitize/sanitize.hpp"
#include "spirv/module.hpp"

namespace shadergen::tool::sanitize {

// Where each instruction of a module came from. A site's number is that instruction's position.
class Sites {
 public:
  Sites() = default;
  explicit Sites(const spirv::Module& module);

  Site operator[](uint32_t site) const;
  // Its file and line, or else its place in the module.
  std::string key(uint32_t site) const;
  // Whether its line has the comment `sanitize: allow KIND`.
  bool allows(uint32_t site, Kind kind) const;

 private:
  struct Entry {
    spirv::Op op;
    uint32_t word = 0;
    uint32_t function = 0;
    uint32_t file = 0;
    uint32_t line = 0;
    uint32_t column = 0;
  };

  std::vector<Entry> entries_;
  std::vector<Source> files_;
  std::vector<std::string> functions_;
};

}  // namespace shadergen::tool::sanitize
