#include "template/dialects/dialect.hpp"
#include "template/dialects/semantics.hpp"
#include "template/dialects/tree.hpp"

namespace shadergen::tool::dialect {
namespace {

Block parse_plain(const Source& source) { return {{.where = {&source, 0}, .text = source.text}}; }

}  // namespace

constinit const Dialect kPlain{
    .name = "plain", .parse = parse_plain, .semantics = &kPythonSemantics};

}  // namespace shadergen::tool::dialect
