#pragma once

#include <vector>

#include "sanitize/code/code.hpp"

namespace shadergen::tool::sanitize {

// Code as it is emitted: with a new register for every result, and much that nothing uses.
struct Draft {
  enum class Role : uint8_t { temporary, input, constant, variable };

  struct Register {
    Role role = Role::temporary;
    bool wide = false;
    uint32_t variable = 0;
    uint64_t value = 0;
  };

  struct Block {
    std::vector<Step> steps;
    std::array<uint32_t, 2> next{};

    std::span<const uint32_t> successors() const {
      const Action last = steps.back().action;
      return {next.data(), last == Action::branch ? 2U : last == Action::jump ? 1U : 0U};
    }
  };

  std::vector<Register> registers;
  std::vector<Block> blocks;
};

// Drops dead steps and needless copies, lets temporaries share registers, and fills in the blocks,
// steps and registers of `code`.
void allocate(Draft draft, Code& code);

}  // namespace shadergen::tool::sanitize
