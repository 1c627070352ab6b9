#include <array>

#include "template/dialects/dialect.hpp"

namespace shadergen::tool {
namespace dialect {

// Each row is defined in its dialect's own file. Messages list the names in this order.
extern const Dialect kTera, kJinja2, kTeraOrJinja2;
constexpr std::array kTable{&kPlain, &kDollar, &kTera, &kJinja2, &kTeraOrJinja2};

}  // namespace dialect

std::span<const Dialect* const> all_dialects() { return dialect::kTable; }

}  // namespace shadergen::tool
