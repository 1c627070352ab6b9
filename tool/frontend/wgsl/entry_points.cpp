#include <optional>

#include "frontend/wgsl/ast/limits.hpp"
#include "frontend/wgsl/check/check.hpp"
#include "frontend/wgsl/parse/lexer.hpp"
#include "frontend/wgsl/parse/parse.hpp"
#include "frontend/wgsl/wgsl.hpp"

namespace shadergen::tool::wgsl {
namespace {

// They are const-expressions, so nothing short of the checker knows them.
void add_subgroup_sizes(const Source& source, std::vector<EntryPointInfo>& entries) {
  try {
    const CheckedProgram checked = check(parse(source));
    for (size_t i = 0; i < entries.size(); ++i) {
      entries[i].subgroup_size = checked.program().entries[i].subgroup_size;
    }
  } catch (const Error&) {
    return;  // compile() reports it
  }
}

}  // namespace

std::vector<EntryPointInfo> entry_points_of(const Source& source) {
  std::vector<EntryPointInfo> entries;
  if (source.text.size() > limit::kSourceBytes) return entries;
  Symbols symbols = Symbols::language();
  const std::vector<Token> tokens = lex(source.text, symbols).tokens;
  std::optional<spirv::ExecutionModel> model;
  bool sized = false;
  for (size_t i = 1; i < tokens.size(); ++i) {
    if (tokens[i].kind != Tok::name) continue;
    const std::string_view word = symbols[tokens[i].data];
    if (tokens[i - 1].kind == Tok::at) {
      if (word == "compute") model = spirv::ExecutionModel::GLCompute;
      if (word == "vertex") model = spirv::ExecutionModel::Vertex;
      if (word == "fragment") model = spirv::ExecutionModel::Fragment;
      if (word == "subgroup_size") sized = true;
    } else if (tokens[i - 1].kind == Tok::fn && model) {
      entries.push_back({std::string(word), 0, *model});
      model.reset();
    }
  }
  if (sized) add_subgroup_sizes(source, entries);
  return entries;
}

}  // namespace shadergen::tool::wgsl
