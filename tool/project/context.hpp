#pragma once

#include "cache/store.hpp"
#include "project/request.hpp"
#include "project/workspace.hpp"
#include "template/dialects/expander.hpp"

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
