#include "frontend/wgsl/parse/parse.hpp"

#include "frontend/wgsl/ast/limits.hpp"
#include "frontend/wgsl/parse/order.hpp"
#include "frontend/wgsl/parse/parser.hpp"

namespace shadergen::tool::wgsl {

Program parse(const Source& source) {
  if (source.text.size() > limit::kSourceBytes) {
    fail(Location{.file = source.path}, "the text is longer than the limit of {} bytes",
         limit::kSourceBytes);
  }
  Program program(source);
  Parser(program).run();
  order_globals(program);
  return program;
}

}  // namespace shadergen::tool::wgsl
