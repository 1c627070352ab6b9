#pragma once

#include "cache/store.hpp"
#include "dialect/expander.hpp"
#include "driver/request.hpp"
#include "driver/workspace.hpp"

namespace shadergen::tool {

// What the stages of one run share. Their results point into it.
struct Context {
  explicit Context(Request wanted)
      : request(std::move(wanted)), store(request.cache, request.tool_identity()) {}

  const Request request;
  Workspace workspace;
  Expander expander;
  Store store;
};

}  // namespace shadergen::tool
