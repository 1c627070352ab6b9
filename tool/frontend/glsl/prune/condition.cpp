#include "frontend/glsl/prune/condition.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>

#include "base/text.hpp"

namespace shadergen::tool::prune {
namespace {

using Tokens = std::span<const std::string_view>;
using Number = std::optional<int64_t>;

struct Operator {
  std::string_view text;
  int precedence;
  Number (*apply)(int64_t, int64_t);
};

#define OPERATOR(op, precedence, defined) \
  {#op, precedence, [](int64_t a, int64_t b) { return (defined) ? Number(a op b) : Number(); }}
constexpr Operator kOperators[] = {
    OPERATOR(||, 1, true),
    OPERATOR(&&, 2, true),
    OPERATOR(|, 3, true),
    OPERATOR(^, 4, true),
    OPERATOR(&, 5, true),
    OPERATOR(==, 6, true),
    OPERATOR(!=, 6, true),
    OPERATOR(<, 7, true),
    OPERATOR(>, 7, true),
    OPERATOR(<=, 7, true),
    OPERATOR(>=, 7, true),
    OPERATOR(<<, 8, a >= 0 && b >= 0 && b < 32),
    OPERATOR(>>, 8, a >= 0 && b >= 0 && b < 32),
    OPERATOR(+, 9, true),
    OPERATOR(-, 9, true),
    OPERATOR(*, 10, true),
    OPERATOR(/, 10, b != 0),
    OPERATOR(%, 10, b != 0),
};
#undef OPERATOR

// Versions of the compiler differ in what they make of an overflow.
Number in_32_bits(Number value) {
  return value && std::abs(*value) <= INT32_MAX ? value : Number();
}

Number literal(std::string_view text) {
  const bool hex = text.starts_with("0x");
  if (!is_digit(text[0]) || (!hex && text[0] == '0' && text.size() > 1)) return std::nullopt;
  const char* end = text.data() + text.size();
  int64_t value = 0;
  const auto read = std::from_chars(text.data() + (hex ? 2 : 0), end, value, hex ? 16 : 10);
  return read.ec == std::errc{} && read.ptr == end ? in_32_bits(value) : Number();
}

class Condition {
 public:
  explicit Condition(const Macros& macros) : macros_(macros) {}

  Number value_of(Tokens tokens) {
    if (!expand(tokens, true)) return std::nullopt;
    const Number value = binary(0);
    return next_ == size_ ? value : Number();
  }

 private:
  // Nothing if only the compiler knows; null if it is not defined.
  std::optional<const Segment*> definition_of(std::string_view name) const {
    if (!is_identifier(name) || is_reserved(name)) return std::nullopt;
    const auto found = macros_.find(name);
    if (found == macros_.end()) return nullptr;
    return found->second.uncertain ? std::nullopt : std::optional(found->second.definition);
  }

  bool add(std::string_view token) {
    tokens_[size_++] = token;
    return true;
  }

  // Takes `NAME` or `(NAME)` from the front.
  bool add_defined(Tokens& rest) {
    const bool bracketed = rest.size() >= 3 && rest[0] == "(" && rest[2] == ")";
    const auto definition = rest.empty() ? std::nullopt : definition_of(rest[bracketed ? 1 : 0]);
    if (!definition) return false;
    rest = rest.subspan(bracketed ? 3 : 1);
    return add(*definition != nullptr ? "1" : "0");
  }

  bool add_name(std::string_view name) {
    const auto definition = definition_of(name);
    if (!definition) return false;
    if (*definition == nullptr) return add("0");
    return !(*definition)->function_like && expand((*definition)->tokens, false);
  }

  // The limit on steps also ends a macro that names itself.
  bool expand(Tokens rest, bool outermost) {
    while (!rest.empty()) {
      if (++steps_ > tokens_.size()) return false;
      const std::string_view token = rest[0];
      rest = rest.subspan(1);
      const bool added = token == "defined"     ? outermost && add_defined(rest)
                         : is_identifier(token) ? add_name(token)
                                                : add(token);
      if (!added) return false;
    }
    return true;
  }

  Number unary() {
    if (next_ == size_) return std::nullopt;
    const std::string_view token = tokens_[next_++];
    if (token == "(") {
      const Number inner = binary(0);
      if (next_ == size_ || tokens_[next_] != ")") return std::nullopt;
      ++next_;
      return inner;
    }
    if (token != "!" && token != "+" && token != "-" && token != "~") return literal(token);
    const Number operand = unary();
    if (!operand || token == "+") return operand;
    if (token == "!") return *operand == 0 ? 1 : 0;
    return in_32_bits(token == "-" ? -*operand : ~*operand);
  }

  Number binary(int above) {
    Number left = unary();
    while (left && next_ < size_) {
      const auto op = std::ranges::find(kOperators, tokens_[next_], &Operator::text);
      if (op == std::end(kOperators) || op->precedence <= above) break;
      ++next_;
      const Number right = binary(op->precedence);
      left = right ? in_32_bits(op->apply(*left, *right)) : Number();
    }
    return left;
  }

  const Macros& macros_;
  std::array<std::string_view, 128> tokens_;
  size_t steps_ = 0;
  size_t size_ = 0;
  size_t next_ = 0;
};

}  // namespace

bool is_reserved(std::string_view name) {
  return name.starts_with("GL_") || name == "VULKAN" || name == "defined" ||
         name.find("__") != std::string_view::npos;
}

std::optional<bool> evaluate(Tokens condition, const Macros& macros) {
  const Number value = Condition(macros).value_of(condition);
  return value ? std::optional(*value != 0) : std::nullopt;
}

}  // namespace shadergen::tool::prune
