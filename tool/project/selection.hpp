#pragma once

#include <map>
#include <string>
#include <vector>

#include "project/request.hpp"
#include "project/workspace.hpp"

namespace shadergen::tool {

// The kernels that --only and --only-file ask for.
class Selection {
 public:
  Selection(const Request& request, Workspace& workspace);

  // Whether `variant`, or a kernel named after it and an entry point, could be wanted.
  bool may_want(const std::string& variant) const;
  bool wants(const std::string& kernel) const;

  // Throws Error for each pattern that matches none of `kernels`.
  void check_all_used(const std::vector<std::string_view>& kernels) const;

 private:
  void add(std::string_view pattern, const Location& where);

  bool everything_;
  std::map<std::string, Location, std::less<>> names_;
  std::map<std::string, Location, std::less<>> globs_;
};

}  // namespace shadergen::tool
