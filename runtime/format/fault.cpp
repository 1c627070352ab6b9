#include "format/fault.hpp"

#include "shadergen/device_info.hpp"

namespace shadergen::detail {

std::string concat(MessageParts parts) {
  std::string text;
  for (const MessagePart& part : parts) {
    text += part.is_number ? std::to_string(part.number) : std::string(part.text);
  }
  return text;
}

void fail(MessageParts parts) { throw Error(concat(parts)); }
void fail_unsupported(MessageParts parts) { throw Unsupported(concat(parts)); }

}  // namespace shadergen::detail
