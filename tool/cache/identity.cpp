#include "cache/identity.hpp"

#include "source_hash.hpp"

namespace shadergen::tool {

Hash generator_identity(const std::string& toolchain_version) {
  return hash(toolchain_version + kSourceHash);
}

}  // namespace shadergen::tool
