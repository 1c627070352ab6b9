#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "base/source.hpp"

namespace shadergen::tool {

// Names become files, which some systems do not tell apart by case, and C++ identifiers.
class DistinctNames {
 public:
  explicit DistinctNames(std::string_view plural) : plural_(plural) {}

  // Throws Error, with both places, if an earlier name had this identifier in any case. `name` and
  // `where` must outlive this.
  void add(const std::string& name, std::string_view identifier, const Location& where);
  void add(const std::string& name, const Location& where) { add(name, name, where); }

 private:
  std::string_view plural_;
  std::unordered_map<std::string, std::pair<const std::string*, const Location*>> seen_;
};

}  // namespace shadergen::tool
