#include "wgsl/wgsl.hpp"

#include "wgsl/lexer.hpp"
#include "wgsl/limits.hpp"
#include "wgsl/passes.hpp"

namespace shadergen::tool::wgsl {

std::vector<std::string> compute_entry_points(const Source& source) {
  std::vector<std::string> names;
  if (source.text.size() > limit::kSourceBytes) return names;
  Symbols symbols = Symbols::language();
  const std::vector<Token> tokens = lex(source.text, symbols).tokens;
  bool compute = false;
  for (size_t i = 1; i < tokens.size(); ++i) {
    if (tokens[i].kind != Tok::name) continue;
    const std::string_view word = symbols[tokens[i].data];
    if (tokens[i - 1].kind == Tok::at && word == "compute") compute = true;
    if (tokens[i - 1].kind == Tok::fn && std::exchange(compute, false)) names.emplace_back(word);
  }
  return names;
}

void analyse(Module& module) {
  parse(module);
  order_globals(module);
  check(module);
  check_aliasing(module);
  check_uniformity(module);
}

Compiled compile(const Source& source, const Options& options) {
  Module module(source);
  analyse(module);
  return {emit(module, options), std::move(module.diagnostics)};
}

}  // namespace shadergen::tool::wgsl
