#include "format/fault.hpp"

namespace shadergen::detail {

std::string concat(Pieces pieces) {
  std::string text;
  for (const Piece& piece : pieces) {
    text += piece.is_number ? std::to_string(piece.number) : std::string(piece.text);
  }
  return text;
}

void fail(Pieces pieces) { throw Error(concat(pieces)); }

}  // namespace shadergen::detail
