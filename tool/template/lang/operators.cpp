#include "template/lang/operators.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <compare>
#include <utility>

#include "template/lang/format.hpp"
#include "template/lang/meter.hpp"

namespace shadergen::tool::lang {
namespace {

using Kind = Value::Kind;

[[noreturn]] void overflow() { fault("the result does not fit in a 64-bit integer"); }

[[noreturn]] void unsupported(Operator op, const Value& left, const Value& right) {
  fault("'{}' does not work on {} and {}", spelling(op), left.defined().type_name(),
        right.defined().type_name());
}

int64_t product(int64_t a, int64_t b) {
  const auto result = static_cast<int64_t>(static_cast<uint64_t>(a) * static_cast<uint64_t>(b));
  const bool both_small = std::in_range<int32_t>(a) && std::in_range<int32_t>(b);
  if (!both_small && a != 0 && (a == -1 ? b == INT64_MIN : result / a != b)) overflow();
  return result;
}

int64_t integer_power(int64_t base, int64_t exponent) {
  int64_t result = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 != 0) result = product(result, base);
    if (exponent > 1) base = product(base, base);
  }
  return result;
}

double floored_remainder(double a, double b) {
  const double rest = std::fmod(a, b);
  if (rest == 0) return std::copysign(0.0, b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}

double floored_quotient(double a, double b) {
  const double rest = std::fmod(a, b);
  const double below = rest != 0 && (rest < 0) != (b < 0) ? 1 : 0;
  const double quotient = (a - rest) / b - below;
  const double whole = std::floor(quotient);
  return std::copysign(quotient - whole > 0.5 ? whole + 1 : whole, a / b);
}

uint64_t magnitude_of(int64_t number) {
  return number < 0 ? 0 - static_cast<uint64_t>(number) : static_cast<uint64_t>(number);
}

// The double nearest to a / b. As doubles, integers past 53 bits would be rounded first.
double rounded_quotient(int64_t a, int64_t b) {
  constexpr uint64_t kExact = uint64_t{1} << 53;
  const uint64_t divisor = magnitude_of(b);
  if (a == 0 || std::max(magnitude_of(a), divisor) <= kExact)
    return static_cast<double>(a) / static_cast<double>(b);
  uint64_t quotient = magnitude_of(a) / divisor;
  uint64_t rest = magnitude_of(a) % divisor;
  int exponent = 0;
  // Long division, to two bits more than a double keeps. The last also tells of any remainder.
  for (; quotient < 2 * kExact; --exponent) {
    rest *= 2;
    quotient = 2 * quotient + rest / divisor;
    rest %= divisor;
  }
  const double size = std::ldexp(static_cast<double>(quotient | (rest != 0 ? 1 : 0)), exponent);
  return (a < 0) != (b < 0) ? -size : size;
}

// Exact, also between a double and an integer that no double equals.
std::partial_ordering order_of_numbers(const Value& left, const Value& right) {
  if (left.is_whole() && right.is_whole()) return left.integer() <=> right.integer();
  if (left.real() != right.real() || left.is_whole() == right.is_whole())
    return left.real() <=> right.real();
  if (right.is_whole()) return 0 <=> order_of_numbers(right, left);
  if (right.real() == 0x1p63) return std::partial_ordering::less;
  return left.integer() <=> static_cast<int64_t>(right.real());
}

std::optional<Value> on_reals(Operator op, double a, double b) {
  switch (op) {
    case Operator::add:
      return a + b;
    case Operator::subtract:
      return a - b;
    case Operator::multiply:
      return a * b;
    case Operator::divide:
      return a / b;
    case Operator::floor_divide:
      return floored_quotient(a, b);
    case Operator::remainder:
      return floored_remainder(a, b);
    case Operator::power: {
      const double result = std::pow(a, b);
      if (std::isfinite(a) && std::isfinite(b) && !std::isfinite(result)) {
        fault("{} ** {} has no finite real value", a, b);
      }
      return result;
    }
    default:
      return std::nullopt;
  }
}

std::optional<Value> on_integers(Operator op, int64_t a, int64_t b) {
  const bool rounds_wrongly = b != 0 && b != -1 && a % b != 0 && (a < 0) != (b < 0);
  switch (op) {
    case Operator::add:
      if (b > 0 ? a > INT64_MAX - b : a < INT64_MIN - b) overflow();
      return a + b;
    case Operator::subtract:
      if (b > 0 ? a < INT64_MIN + b : a > INT64_MAX + b) overflow();
      return a - b;
    case Operator::multiply:
      return product(a, b);
    case Operator::divide:
      return rounded_quotient(a, b);
    case Operator::floor_divide:
      return b == -1 ? product(a, b) : a / b - (rounds_wrongly ? 1 : 0);
    case Operator::remainder:
      return b == -1 ? 0 : a % b + (rounds_wrongly ? b : 0);
    case Operator::power:
      if (b < 0) return std::nullopt;
      return integer_power(a, b);
    case Operator::shift_left:
    case Operator::shift_right:
      if (b < 0) fault("the shift count is negative");
      if (op == Operator::shift_right) return a >> std::min<int64_t>(b, 63);
      if (a != 0 && (b > 63 || (a << b) >> b != a)) overflow();
      return a == 0 ? 0 : a << b;
    case Operator::bit_and:
      return a & b;
    case Operator::bit_or:
      return a | b;
    case Operator::bit_xor:
      return a ^ b;
    default:
      return std::nullopt;
  }
}

std::optional<Value> on_numbers(Operator op, const Value& left, const Value& right) {
  const bool divides =
      op == Operator::divide || op == Operator::floor_divide || op == Operator::remainder;
  if (divides && right.real() == 0) fault("division by zero");
  if (left.is_whole() && right.is_whole()) {
    if (auto result = on_integers(op, left.integer(), right.integer())) {
      const bool bitwise = op >= Operator::bit_and && op <= Operator::bit_xor;
      if (bitwise && left.is(Kind::boolean) && right.is(Kind::boolean)) return result->truthy();
      return result;
    }
  }
  // A remainder takes time with the bits of the quotient.
  if (divides && std::abs(left.real()) / 0x1p64 > std::abs(right.real())) spend(64);
  return on_reals(op, left.real(), right.real());
}

bool is_ordered_sequence(const Value& value) {
  return value.is(Kind::sequence) && !value.is(SequenceKind::set);
}

bool same_shape(const Value& left, const Value& right) {
  return left.is(Kind::sequence) && right.is(Kind::sequence) &&
         left.sequence().sequence_kind == right.sequence().sequence_kind;
}

Value repeat(const Value& value, int64_t count) {
  const size_t size = value.is_text() ? value.text().size() : value.sequence().items.size();
  const int64_t times = size == 0 ? 0 : std::max<int64_t>(count, 0);
  const auto total = static_cast<size_t>(product(times, static_cast<int64_t>(size)));
  if (value.is_text()) {
    if (total == 0) return "";
    spend_bytes(total);
    std::string text = value.text();
    while (text.size() < total) text.append(text, 0, total - text.size());
    return text;
  }
  spend(total);
  Items items;
  items.reserve(total);
  const Items& once = value.sequence().items;
  while (items.size() < total) items.insert(items.end(), once.begin(), once.end());
  return {std::move(items), value.sequence().sequence_kind};
}

Value on_containers(Operator op, const Value& left, const Value& right) {
  if (op == Operator::add && left.is_text() && right.is_text()) return left.text() + right.text();
  if (op == Operator::add && same_shape(left, right) && is_ordered_sequence(left)) {
    Items items = left.sequence().items;
    items.insert(items.end(), right.sequence().items.begin(), right.sequence().items.end());
    return {std::move(items), left.sequence().sequence_kind};
  }
  if (op == Operator::multiply) {
    const auto repeats = [](const Value& v) { return v.is_text() || is_ordered_sequence(v); };
    if (repeats(left) && right.is_whole()) return repeat(left, right.integer());
    if (repeats(right) && left.is_whole()) return repeat(right, left.integer());
  }
  if (op == Operator::remainder && left.is_text()) return percent_format(left.text(), right);
  unsupported(op, left, right);
}

bool contains(const Value& container, const Value& element) {
  if (container.is_text()) {
    spend_searching(container.text(), element.text());
    return container.text().find(element.text()) != std::string::npos;
  }
  if (container.is(Kind::dict)) return container.dict().find(element) != nullptr;
  if (container.is(SequenceKind::iterator)) return contains(items_of(container), element);
  return std::ranges::any_of(container.sequence().items,
                             [&](const Value& item) { return equal(item, element); });
}

// A text or a sequence whose elements can be reached without going through it.
Value addressable(const Value& value) {
  return value.is_text() && value.length() != value.text().size() ? items_of(value) : value;
}

Value element_of(const Value& addressable, size_t index) {
  return addressable.is_text() ? addressable.text().substr(index, 1)
                               : addressable.sequence().items[index];
}

std::optional<size_t> position_in(size_t size, int64_t index) {
  const auto signed_size = static_cast<int64_t>(size);
  if (index < -signed_size || index >= signed_size) return std::nullopt;
  return static_cast<size_t>(index < 0 ? index + signed_size : index);
}

}  // namespace

std::string_view spelling(Operator op) {
  static constexpr std::array<std::string_view, 24> kSpellings{
      "+", "-",  "*",  "/", "//", "%", "**", "<<", ">>",     "&",  "|",      "^",
      "~", "==", "!=", "<", "<=", ">", ">=", "in", "not in", "is", "is not", "+="};
  return kSpellings[static_cast<size_t>(op)];
}

Value apply(Operator op, const Value& left, const Value& right) {
  switch (op) {
    case Operator::add_in_place:
      if (!left.is(SequenceKind::list)) return apply(Operator::add, left, right);
      for (const Value& item : items_of(right)) {
        check_no_cycle(left, item);
        left.sequence().items.push_back(item);
      }
      return left;
    case Operator::concatenate:
      return str(left) + str(right);
    case Operator::equal:
      return equal(left, right);
    case Operator::not_equal:
      return !equal(left, right);
    case Operator::less:
      return less(left, right);
    case Operator::less_equal:
      return less(left, right) || equal(left, right);
    case Operator::greater:
    case Operator::greater_equal:
      return apply(op == Operator::greater ? Operator::less : Operator::less_equal, right, left);
    case Operator::in:
      return contains(right, left);
    case Operator::not_in:
      return !contains(right, left);
    case Operator::is:
      return identical(left, right);
    case Operator::is_not:
      return !identical(left, right);
    default:
      break;
  }
  if (left.is_number() && right.is_number()) {
    if (auto result = on_numbers(op, left, right)) return *std::move(result);
  }
  return on_containers(op, left, right);
}

Value apply_sign(char sign, const Value& operand) {
  if (sign == '~') return ~operand.integer();
  const int64_t factor = sign == '-' ? -1 : 1;
  if (operand.is_whole()) return product(factor, operand.integer());
  return static_cast<double>(factor) * operand.real();
}

bool equal(const Value& left, const Value& right) {
  const RecursionGuard recursion;
  if (left.is_number() && right.is_number()) return std::is_eq(order_of_numbers(left, right));
  if (left.defined().kind() != right.defined().kind()) return false;
  if (left.is_text()) {
    if (left.text().size() == right.text().size()) spend_bytes(left.text().size());
    return left.text() == right.text();
  }
  if (left.is(SequenceKind::iterator) || !(left.is(Kind::sequence) || left.is(Kind::dict))) {
    return identical(left, right);
  }
  if (left.length() != right.length()) return false;
  if (left.is(Kind::dict)) {
    return std::ranges::all_of(left.dict().entries, [&](const auto& entry) {
      const Value* other = right.dict().find(entry.first);
      return other != nullptr && equal(entry.second, *other);
    });
  }
  if (!same_shape(left, right)) return false;
  const Items& items = left.sequence().items;
  if (is_ordered_sequence(left)) return std::ranges::equal(items, right.sequence().items, equal);
  return std::ranges::all_of(items, [&](const Value& item) { return contains(right, item); });
}

bool identical(const Value& left, const Value& right) {
  if (left.kind() != right.kind()) return false;
  if (left.is(Kind::sequence)) return &left.sequence() == &right.sequence();
  if (left.is(Kind::dict)) return &left.dict() == &right.dict();
  if (left.is(Kind::function)) return &left.callable() == &right.callable();
  if (left.is(Kind::real) && std::isnan(left.real())) return std::isnan(right.real());
  return !(left.is_number() || left.is_text()) || equal(left, right);
}

bool less(const Value& left, const Value& right) {
  const RecursionGuard recursion;
  if (left.is_number() && right.is_number()) return std::is_lt(order_of_numbers(left, right));
  if (left.is_text() && right.is_text()) {
    spend_bytes(std::min(left.text().size(), right.text().size()));
    return left.text() < right.text();
  }
  if (!same_shape(left, right) || !is_ordered_sequence(left)) {
    fault("{} and {} have no order", left.defined().type_name(), right.defined().type_name());
  }
  const Items& a = left.sequence().items;
  const Items& b = right.sequence().items;
  const auto [in_a, in_b] = std::ranges::mismatch(a, b, equal);
  return in_b != b.end() && (in_a == a.end() || less(*in_a, *in_b));
}

Value element_at(const Value& container, const Value& index) {
  if (container.is(Kind::dict)) {
    if (const Value* found = container.dict().find(index)) return *found;
    if (container.dict().computed) return container.dict().computed(index);
    return Value::undefined(fmt::format("the dict has no key {}", repr(index)));
  }
  if (!(container.is_text() || is_ordered_sequence(container)) || !index.is_whole()) {
    return Value::undefined(
        fmt::format("the {} has no element {}", container.defined().type_name(), repr(index)));
  }
  const Value all = addressable(container);
  if (const auto position = position_in(all.length(), index.integer())) {
    return element_of(all, *position);
  }
  return Value::undefined(
      fmt::format("index {} is out of range for {} elements", index.integer(), all.length()));
}

void set_element(const Value& container, const Value& index, Value element) {
  check_no_cycle(container, element);
  if (container.is(Kind::dict)) {
    container.dict().set(as_key(index), std::move(element));
    return;
  }
  Sequence& sequence = container.sequence();
  if (sequence.sequence_kind != SequenceKind::list)
    fault("a {} cannot be changed", container.type_name());
  element_at(container, index).defined();
  sequence.items[*position_in(sequence.items.size(), index.integer())] = std::move(element);
}

Value slice(const Value& container, const Value& start, const Value& stop, const Value& step) {
  if (!container.is_text() && !is_ordered_sequence(container)) {
    fault("{} cannot be sliced", container.defined().type_name());
  }
  const Value all = addressable(container);
  const auto size = static_cast<int64_t>(all.length());
  const int64_t stride = step.is(Kind::none) ? 1 : std::clamp(step.integer(), -size - 1, size + 1);
  if (stride == 0) fault("the step of a slice cannot be zero");
  const int64_t lowest = stride < 0 ? -1 : 0;
  const auto bound = [&](const Value& given, bool at_front) {
    if (given.is(Kind::none)) return at_front ? lowest : size + lowest;
    const int64_t index = given.integer();
    return std::clamp(index < 0 ? index + size : index, lowest, size + lowest);
  };
  Items items;
  const int64_t end = bound(stop, stride < 0);
  for (int64_t i = bound(start, stride > 0); stride > 0 ? i < end : i > end; i += stride) {
    items.push_back(element_of(all, static_cast<size_t>(i)));
  }
  if (container.is_text()) return join(items, "", str);
  return {std::move(items), container.sequence().sequence_kind};
}

int64_t to_integer(double number) {
  if (!(number >= -0x1p63 && number < 0x1p63)) overflow();
  return static_cast<int64_t>(number);
}

}  // namespace shadergen::tool::lang
